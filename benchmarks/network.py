"""Do `master`'s values hold, and what is waiting worth? Prints the figures of docs/training.md.

    python -m benchmarks.network

Exits with status 1 if the values predict too little.
"""

import sys
from collections.abc import Iterator
from itertools import count, islice
from random import Random
from statistics import fmean

import numpy as np

from benchmarks.ladder import Score
from grabuge_bots import Plan, best_plans, play_out
from grabuge_bots.core.binding import CGame
from grabuge_bots.core.engine import Evaluator, Player, Search, shipped_numbers
from grabuge_bots.kit.judges import IMPATIENCE
from grabuge_protocol import Game, Rules

PAIRS = 6000
LEAST_SLOPE = 0.5
NODES = 30  # in the games that are played out after each plan of a pair
SEEDS = range(100_000, 101_500)


def after(game: Game, plan: Plan) -> Game:
    """A copy of the game, with the plan made."""
    game = game.copy()
    for move in plan.moves:
        game.apply(move)
    return game


def gains() -> Iterator[tuple[float, int]]:
    """What the best plan gains over a random other: by its value, and in the final margin."""
    for seed in count():
        game, rng = Game(Rules(2 + seed % 2 * 2), seed), Random(seed)
        while not game.result:
            best, *others = best_plans(game, 1000, nodes=NODES)
            if others:
                other, team = rng.choice(others), game.seat % 2
                ends = [play_out(after(game, x), nodes=NODES).magazines for x in (best, other)]
                margins = [end[1 - team] - end[team] for end in ends]
                yield best.value - other.value, margins[0] - margins[1]
            game = after(game, best)


def slope(pairs: list[tuple[float, int]]) -> tuple[float, float]:
    """The slope through the origin, and half its 95% interval, which allows for unequal noise."""
    predicted, played = np.array(pairs).T
    squares = predicted @ predicted
    fitted = predicted @ played / squares
    return fitted, 1.96 * np.linalg.norm(predicted * (played - fitted * predicted)) / squares


def waiting() -> None:
    """Print the score with each bonus for playing on, at two seats, where waiting is commonest."""
    search = Search()

    def player(impatience: float) -> Player:
        return Player.network(Evaluator(shipped_numbers("master"), impatience, narrow=True), 200)

    def score(seed: int, team: int, *sides: Player) -> float:
        game = CGame.deal(Rules(2), seed)
        search.play_out(game, *sides)
        return 0.5 if game.winner < 0 else game.winner == team

    free = player(0)
    for impatience in sorted(IMPATIENCE.values()):
        paid = player(impatience)
        deals = [fmean([score(x, 0, paid, free), score(x, 1, free, paid)]) for x in SEEDS]
        print(f"a bonus of {impatience} against none: {Score.of(deals)}", flush=True)


def main() -> int:
    """Print the slope of the margin on the predicted gain, then the worth of waiting."""
    fitted, reach = slope(list(islice(gains(), PAIRS)))
    print(f"margin gained for each card predicted: {fitted:.2f} ± {reach:.2f}", flush=True)
    waiting()
    return int(fitted < LEAST_SLOPE)


if __name__ == "__main__":
    sys.exit(main())
