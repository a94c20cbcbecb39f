"""When does a network leave a route untaken, and what is that worth? See docs/training.md.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.waiting

All games have two seats, where waiting is most common. It needs a C compiler.
"""

from collections import Counter
from statistics import fmean

from benchmarks.ladder import Score
from grabuge_bots.builtin.searching import IMPATIENCE, shipped_network
from grabuge_bots.learned.network import Network
from grabuge_bots.search.outcome import END, MAGAZINE
from grabuge_bots.search.plan import find_plans
from grabuge_bots.training.compiled import CompiledGame, Engine, Player
from grabuge_protocol import RANKS, Game, Rules

RULES = Rules(players=2)
NODES = 30
GAMES = 200  # whose routes are counted
DEALS = 1000  # against the same network, paid to play on


def routes_left(network: Network) -> list[float]:
    """The share of routes that it ends its turn on, by where the opponents' magazine card is.

    The first is for a card that is no higher than its own, and the second for one to three above.
    """
    had, left = Counter[int](), Counter[int]()
    for seed in range(GAMES):
        game = Game(RULES, seed)
        while not game.result:
            view = game.view()
            plans = find_plans(view, RULES, network.judge, NODES, lambda: False, count=1000)
            if any(plan.outcome.kind == MAGAZINE for plan in plans):
                own, other = (RANKS.index(view.magazines[view.team ^ x].top) for x in (0, 1))
                group = (other > own) + (other > own + 3)
                had[group] += 1
                left[group] += plans[0].outcome.kind == END
            for move in plans[0].moves:
                game.apply(move)
    return [left[group] / had[group] for group in (0, 1)]


def main() -> None:
    """Print a row for each network."""
    engine = Engine()

    def play(seed: int, *sides: Player) -> CompiledGame:
        game = CompiledGame.copy_of(Game(RULES, seed), seed)
        engine.play_out(game, *sides)
        return game

    print("| network | left: no higher | left: just above | score against paid | turns | if paid |")
    for name in "expert", "master":
        network = shipped_network(name)
        free, paid = Player(network, NODES), Player(network, NODES, IMPATIENCE)
        deals = [
            (play(x, free, paid).margin(), -play(x, paid, free).margin()) for x in range(DEALS)
        ]
        score = Score.of([fmean((m > 0) + (m == 0) / 2 for m in margins) for margins in deals])
        turns = [fmean(play(x, side, side).turn for x in range(GAMES)) for side in (free, paid)]
        cells = [*(f"{x:.0%}" for x in routes_left(network)), score, *(f"{x:.0f}" for x in turns)]
        print(f"| `{name}` |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
