"""What does taking out the luck gain, and is it fair? The figures of docs/sequential-test.md.

    python -m benchmarks.luck variance FOLDER     about 3 minutes of one core
    python -m benchmarks.luck sprt FOLDER         about 4 minutes more
    python -m benchmarks.luck zero FOLDER         about 7 minutes

Every part is seeded, and exits with status 1 if it misses what the docs promise. FOLDER keeps each
finished batch of games, so a stopped run goes on where it was.
"""

import ctypes
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from zlib import crc32

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.luck_games import Played, Side, play_deal
from build_core import BUILDS, CORE, compile_library
from grabuge_arena.ratings.luck import Adjuster
from grabuge_arena.ratings.sprt import SequentialTest
from grabuge_bots.core import binding, luck
from grabuge_bots.core.engine import shipped_numbers
from grabuge_protocol import Rules
from grabuge_protocol.game.shuffle import derive

Array = NDArray[np.float64]

# The estimator's training met only `master` and `planner`.
MATCHES = {
    "master": ("master Nodes=60", "master Nodes=40", 600),
    "planner": ("planner", "planner Threat=50", 600),
    "expert": ("expert Nodes=50", "expert Nodes=30", 600),
    "unlike": ("expert Nodes=10", "master Nodes=2", 600),
    "book": ("book", "book Runs=0", 600),
    "starter": ("starter Stack=5", "greedy", 600),
    "search": ("search-starter Nodes=10", "search-starter Nodes=10 Threat=30", 300),
}
HARD_MATCHES = {
    "near twins": ("book", "book HoldAce=0", 600),
    "one-sided": ("master Nodes=30", "planner Nodes=30", 600),
}
UNUSUAL = [
    ("master Nodes=5", "greedy", Rules(2)),
    ("book", "random", Rules(4)),
    ("planner Nodes=5", "book", Rules(8, discard="one")),
    ("planner Nodes=5", "book", Rules(2, magazine=1)),
    ("planner Nodes=5", "book", Rules(2, magazine=60)),
    ("planner Nodes=5", "book", Rules(4, turn_limit=8)),
]
FAIR_CASES = {
    "usual rules": ("planner Nodes=5", "master Nodes=1", Rules(2)),
    "forfeits when losing": ("quitter Nodes=5", "planner Nodes=5", Rules(2)),
    "`magazine: 3`": ("planner Nodes=5", "book", Rules(4, magazine=3)),
}
FAIR_DEALS = 10_000
BATCH = 100  # deals
MOST_DEALS = 5000

# The wrong way: alternatives come from a whole pack, as if no card had been seen.
RIGHT = "if (card->shuffle == shuffle) pool->copies[card->rank]++, pool->size++;\n"
WRONG = RIGHT + "    memset(pool->copies, 12, RANKS), pool->size = 12 * RANKS;\n"

folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.group()
def main() -> None:
    """Measure the luck adjustment."""


def measured(
    folder: Path, new: str, old: str, rules: Rules, deals: int, *, wrong: bool = False
) -> Array:
    """By deal and game: NEW's score, its cards' luck, OLD's, and the CPU seconds of measuring."""
    name = f"{new} v {old}, {table(rules)}"
    parts = []
    for first in range(0, deals, BATCH):
        path = figures_folder(folder) / f"{name}, {first}{', wrong' * wrong}.npy"
        if not path.exists():
            seeds = [derive(number, name, 64) for number in range(first, first + BATCH)]
            games = played(folder / f"{name}, {first}.json", new, old, rules, seeds)
            with patch.object(luck, "_game_luck", wrong_luck()) if wrong else nullcontext():
                np.save(path, [[measure(game, leg) for leg, game in enumerate(x)] for x in games])
        parts.append(np.load(path))
    return np.concatenate(parts)


def table(rules: Rules) -> str:
    text = f"{rules.players} seats, magazine {rules.magazine}"
    text += ", one discard" * (rules.discard == "one")
    return text + f", {rules.turn_limit} turns" * (rules.turn_limit != Rules().turn_limit)


def figures_folder(folder: Path) -> Path:
    """Where the figures of this estimator are kept. The games serve any estimator."""
    path = folder / f"estimator {crc32(shipped_numbers('luck'), luck.EFFORT):08x}"
    path.mkdir(parents=True, exist_ok=True)
    return path


def played(path: Path, new: str, old: str, rules: Rules, seeds: list[int]) -> list[list[Played]]:
    """The deals with these seeds, which are played unless `path` has them."""
    if not path.exists():
        sides = Side(new), Side(old)
        path.write_text(json.dumps([play_deal(*sides, rules, seed) for seed in seeds]))
    return [[Played(rules, *game[1:]) for game in deal] for deal in json.loads(path.read_text())]


def measure(game: Played, team: int) -> tuple[float, float, float, float]:
    began = time.process_time()
    teams = luck.script_luck(game.rules, game.seed, game.script).teams
    return abs(team - game.score), teams[team], teams[1 - team], time.process_time() - began


@cache
def wrong_luck() -> Any:
    """The core's `game_luck`, built again with WRONG."""
    source = (CORE / "luck.c").read_text()
    assert RIGHT in source
    with TemporaryDirectory() as folder:
        path, built = Path(folder, "wrong.c"), Path(folder, "wrong.so")
        path.write_text(source.replace(RIGHT, WRONG).replace("game_luck", "wrong_luck"))
        compile_library(built, *BUILDS[Path(binding.library._name).stem], path)
        return type(luck._game_luck)(("wrong_luck", ctypes.CDLL(str(built))))


def deals_of(games: Array) -> Array:
    """Each deal's score and luck."""
    return np.stack([games[..., 0].mean(axis=1), (games[..., 1] - games[..., 2]).mean(axis=1)], 1)


@main.command()
@folder_argument
def variance(folder: Path) -> None:
    """By how much the variance of a deal's score falls, and at what cost."""

    def show(new: str, old: str, count: int, rules: Rules) -> tuple[float, float]:
        games, adjuster = measured(folder, new, old, rules, count), Adjuster()
        for score, net in deals_of(games):
            adjuster.score(score, net)
        cost = 1000 * games[..., 3].mean()
        figures = f"{games[..., 0].mean():.0%} | {adjuster.share:.2f} | {adjuster.factor:.2f}"
        print(f"| {new} | {old} | {table(rules)} | {count} | {figures} | {cost:.1f} |", flush=True)
        return adjuster.factor, cost

    print("| NEW | OLD | table | deals | score | share | factor | ms a game |")
    usual = np.array([show(*x, Rules(seats)) for x in MATCHES.values() for seats in (2, 4)])
    print(f"A mean factor of {usual[:, 0].mean():.2f}. Harder cases:")
    hard = [show(*x, Rules(seats)) for x in HARD_MATCHES.values() for seats in (2, 4)]
    hard += [show(new, old, 300, rules) for new, old, rules in UNUSUAL]
    sys.exit(int(usual[:, 0].mean() < 2 or usual[:, 1].max() > 5 or min(hard)[0] < 0.95))


def weights_for(deals: Array, elo: float) -> Array:
    """The evenest odds of drawing each deal under which the lead is `elo`, and luck averages 0."""
    gaps, tilt = deals - [1 / (1 + 10 ** (-elo / 400)), 0], np.zeros(2)
    for _ in range(50):  # Newton's method
        weights: Array = np.exp(gaps @ tilt)
        tilt -= np.linalg.solve(gaps.T * weights @ gaps, weights @ gaps)
    return np.asarray(weights / weights.sum())


def run_test(test: SequentialTest, draw: Callable[[], Any], *, raw: bool) -> SequentialTest:
    while test.deals < MOST_DEALS:
        for score, net in draw().tolist():
            test.add(round(4 * score), None if raw else net)
            if test.verdict:
                return test
    return test


def sprt_cases(folder: Path) -> Iterator[tuple[str, list[Array], float, float, int]]:
    """A name, the deals of some matches, two hypotheses, and how many tests to run at each."""
    found = {
        label: [deals_of(measured(folder, new, old, Rules(seats), count)) for seats in (2, 4)]
        for label, (new, old, count) in (MATCHES | HARD_MATCHES).items()
    }
    usual = [deals for label in MATCHES for deals in found[label]]
    # Seen from both sides, a match is one between equals whose play differs by chance.
    equals = [np.concatenate([deals, [1, 0] - deals]) for deals in usual]
    yield "equals and near equals", equals, 0, 20, 3500
    yield "short", equals, 0, 100, 2800
    yield "near twins", [np.concatenate([x, [1, 0] - x]) for x in found["near twins"]], 0, 20, 600
    yield "one-sided", found["one-sided"], 300, 400, 2000


@main.command()
@folder_argument
def sprt(folder: Path) -> None:
    """The error rates and lengths of tests whose deals are drawn from the real ones."""
    print("| matches | elo0, elo1 | tests | counted | wrong H1 | wrong H0 | mean deals |")
    sound = True
    for name, matches, elo0, elo1, tests in sprt_cases(folder):
        for raw in False, True:
            path = figures_folder(folder) / f"sprt {name}{', raw' * raw}.npy"
            if not path.exists():
                np.save(path, [resample(matches, elo0, elo1, x, tests, raw=raw) for x in (0, 1)])
            results = np.load(path)
            rates, deals = results[..., 0].mean(axis=1), results[..., 1].mean()
            sound &= max(rates) <= 0.05 + 3 * (0.05 * 0.95 / tests) ** 0.5
            figures = f"{rates[0]:.1%} | {rates[1]:.1%} | {deals:.0f}"
            counted = "raw" if raw else "without luck"
            print(f"| {name} | {elo0}, {elo1} | {tests} | {counted} | {figures} |", flush=True)
    sys.exit(int(not sound))


def resample(
    matches: list[Array], elo0: float, elo1: float, truth: int, tests: int, *, raw: bool
) -> list[tuple[bool, int]]:
    """Whether each test was wrong or undecided, and its deals."""
    rng, results = np.random.default_rng(truth), []
    for deals in matches:
        draw = partial(rng.choice, deals, 100, p=weights_for(deals, (elo0, elo1)[truth]))
        for _ in range(tests // len(matches)):
            test = run_test(SequentialTest(elo0, elo1), draw, raw=raw)
            results.append((test.verdict != f"H{truth}", test.deals))
    return results


@main.command()
@folder_argument
def zero(folder: Path) -> None:
    """The mean luck of a game, in standard errors. Each deal counts as one observation."""
    print("| case | games | alternatives | NEW's cards | OLD's cards | NEW's less OLD's |")
    sound = True
    cases = [(name, False) for name in FAIR_CASES] + [("`magazine: 3`", True)]
    for name, wrong in cases:
        games = measured(folder, *FAIR_CASES[name], FAIR_DEALS, wrong=wrong).mean(axis=1)
        lucks = np.stack([games[:, 1], games[:, 2], games[:, 1] - games[:, 2]])
        means, errors = lucks.mean(axis=1), lucks.std(axis=1) / FAIR_DEALS**0.5
        sound &= (max(abs(means / errors)) > 3) == wrong
        figures = [f"{x:+.4f} ({x / error:+.1f}) |" for x, error in zip(means, errors, strict=True)]
        print(f"| {name} | {2 * FAIR_DEALS:,} | {'wrong' if wrong else 'right'} |", *figures)
    sys.exit(int(not sound))


if __name__ == "__main__":
    main()
