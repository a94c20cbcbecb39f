"""Do a network's values hold? Prints the table of values in docs/training.md.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.values [PAIRS]

At positions from several bots' games, a network predicts what its own plan gains over the one that
the bot made. Both plans are then played out with the same hidden cards. The slope of the margin
that is gained on the prediction is 1 for true values, and 0 for worthless ones. Exits with status 1
if that of `master` is under its target. Playouts are compiled, so it needs a C compiler.
"""

import sys
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from grabuge_bots import Bot, Outcome, Request
from grabuge_bots.builtin import load_builtin
from grabuge_bots.builtin.searching import shipped_network
from grabuge_bots.kit.request import Memory
from grabuge_bots.search.outcome import DRAW, END, MAGAZINE
from grabuge_bots.search.plan import WON
from grabuge_bots.search.plays import team_piles
from grabuge_bots.training.compiled import CompiledGame, Engine, Player
from grabuge_protocol import Game, Rules
from grabuge_protocol.game.shuffle import derive

NETWORKS = ("expert", "master")
BOTS = ("book", "planner", "expert")
PAIRS = 9000  # for each network
TARGET = 0.5
NODES = 30
TURN_LIMIT = 200


class Choice(NamedTuple):
    """A position, and what a bot did there up to the next hidden card."""

    before: Game
    after: Game
    outcome: Outcome


def choices(name: str) -> Iterator[Choice]:
    """The plans of a built-in, in endless games against itself with two or four players."""
    bot = load_builtin(name)
    options = {option.name: option.default for option in bot.options} | {"Nodes": NODES}
    for number in count():
        rules = Rules(2 + number % 2 * 2, turn_limit=TURN_LIMIT)
        game = Game(rules, derive(number, f"values {name}", 64))
        memory = Memory(rules, number, options, [])
        while not game.result:
            before, game = game, game.copy()
            make_plan(bot, game, memory)
            if not game.result:
                yield Choice(before, game, outcome_of(before, game))


def make_plan(bot: Bot, game: Game, memory: Memory) -> None:
    """Let `bot` move until a hidden card shows. Some need several requests for that."""
    while True:
        reply = bot.choose(Request(memory, game.view(), game.legal_moves(), f"go time {10**9}", ()))
        if any(game.apply(move) for move in (reply.split() if isinstance(reply, str) else reply)):
            return


def outcome_of(before: Game, after: Game) -> Outcome:
    """The outcome of the moves in the log of `after`: its position, with the draws taken back."""
    seat, view = before.seat, after.view(before.seat)
    events = [event.partition(":") for event in after.log]
    draws = [(int(by), int(event[4:])) for by, _, event in events if event.startswith("draw")]
    played = len(after.magazines[seat % 2]) < len(before.magazines[seat % 2])
    kind = END if after.seat != seat else MAGAZINE if played else DRAW
    hand = "" if seat in dict(draws) else view.hand
    stock = view.stock + sum(size for _, size in draws)
    return Outcome(kind, hand, view.centre, team_piles(view, seat), stock)


def gains(name: str, bot: str) -> Iterator[tuple[float, int]]:
    """For each plan of `bot` that the network `name` finds worse than its own, the gain that it
    predicts, and the gain in margin when it plays both teams to the end."""
    network, engine = shipped_network(name), Engine()
    player = Player(network, NODES)
    for seed, (before, after, outcome) in enumerate(choices(bot)):
        own = CompiledGame.copy_of(before, seed << 32)
        value = engine.play_plan(own, player)
        predicted = value - network.judge(before.view(), before.rules)([outcome])[0]
        if predicted > 0 and value != WON:
            other = CompiledGame.copy_of(after, seed << 32)
            for game in own, other:
                engine.play_out(game, player, player)
            yield predicted, (own.margin() - other.margin()) * (-1 if before.seat % 2 else 1)


def slope(pairs: list[tuple[float, int]]) -> tuple[float, float]:
    """The slope through the origin, and half its 95% interval, which allows for unequal noise."""
    predicted, played = np.array(pairs).T
    squares = predicted @ predicted
    fitted = predicted @ played / squares
    return fitted, 1.96 * np.linalg.norm(predicted * (played - fitted * predicted)) / squares


def main() -> int:
    """Print a row for each network."""
    if len(sys.argv) > 2 or not all(word.isdecimal() and int(word) >= 30 for word in sys.argv[1:]):
        print(__doc__, file=sys.stderr)
        return 2
    each = int(sys.argv[1] if sys.argv[1:] else PAIRS) // len(BOTS)
    print("| network |", *(f"`{bot}`'s plans |" for bot in BOTS), "all | mean prediction |")
    print("|" + " --- |" * (len(BOTS) + 3))
    slopes = {}
    for name in NETWORKS:
        groups = [list(islice(gains(name, bot), each)) for bot in BOTS]
        groups.append([pair for group in groups for pair in group])
        cells = ["{:.2f} ± {:.2f}".format(*slope(group)) for group in groups]
        mean = np.mean([predicted for predicted, _ in groups[-1]])
        print(f"| `{name}` |", " | ".join(cells), f"| {mean:.2f} cards |", flush=True)
        slopes[name] = slope(groups[-1])[0]
    return int(slopes["master"] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
