"""When does `master`'s network leave a route untaken, and what is that worth?

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.waiting

All games have two seats, where waiting is most common. It needs a C compiler.
Prints the figures of docs/training.md.
"""

from collections import Counter
from statistics import fmean

from benchmarks.ladder import NODES, Score
from grabuge_bots.builtin.searching import IMPATIENCE, shipped_network
from grabuge_bots.learned.network import Network
from grabuge_bots.search.outcome import END, MAGAZINE
from grabuge_bots.search.plan import find_plans
from grabuge_bots.training.compiled import CompiledGame, Engine, Player
from grabuge_protocol import RANKS, Game, Rules

RULES = Rules(players=2)
GAMES = 100  # whose routes are counted
SEEDS = range(100_000, 101_500)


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
    """Print a row for each bonus that a built-in gives to playing on."""
    engine = Engine()

    def play(seed: int, *sides: Player) -> CompiledGame:
        game = CompiledGame.copy_of(Game(RULES, seed), seed)
        engine.play_out(game, *sides)
        return game

    network = shipped_network("master")
    print("Routes left: {:.0%} and {:.0%}".format(*routes_left(network)))
    print("| for playing on | score against none | turns against itself |")
    free = Player(network, NODES)
    for impatience in 0, *sorted(IMPATIENCE.values()):
        paid = Player(network, NODES, impatience)
        seeds = SEEDS if impatience else ()
        deals = [(play(x, paid, free).margin(), -play(x, free, paid).margin()) for x in seeds]
        points = [fmean((margin > 0) + (margin == 0) / 2 for margin in deal) for deal in deals]
        turns = fmean(play(seed, paid, paid).turn for seed in SEEDS)
        print(f"| {impatience} | {Score.of(points) if points else ''} | {turns:.1f} |", flush=True)


if __name__ == "__main__":
    main()
