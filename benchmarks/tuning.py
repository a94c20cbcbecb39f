"""How well does `tune` search, and how fast does it play? Prints the figures of docs/tuning.md.

    python -m benchmarks.tuning planner FOLDER     about 13 minutes of one core
    python -m benchmarks.tuning luck FOLDER        about 5 minutes
    python -m benchmarks.tuning simulated          about 3 minutes
    python -m benchmarks.tuning speed              about 2 minutes

All but `speed` drive the search class of `tune` in this process. The first two keep each
result in FOLDER, so a stopped run goes on where it was.
"""

import json
import shlex
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from math import hypot, log
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import Any

import click
import numpy as np

from benchmarks.luck import deals_of, measure
from benchmarks.luck_games import Side, play_deal
from benchmarks.rig import ARENA, build_trivial_bot, copies, spread, timed, write_league
from grabuge_arena.modes.tune.model import Array, Duel, Point
from grabuge_arena.modes.tune.parameters import NumberParameter, choose_parameters
from grabuge_arena.modes.tune.search import Search, Trial
from grabuge_arena.ratings.luck import Adjuster
from grabuge_arena.ratings.sprt import elo_interval, elo_of_score
from grabuge_bots.builtin.searching import PlannerBot
from grabuge_protocol import Rules

DEALS = 1000
SEEDS = range(1, 6)
# Together these make a game about a fifth as costly as the usual one.
NODES = 20
RULES = Rules(magazine=10)
WEAK = {
    "Threat": 15,
    "Prospect": 6,
    "NewHand": 10,
    "KeptHand": 4,
    "HandCard": 0,
    "HeldRank": 1,
    "PlayableRank": 1,
    "Disorder": 260,
}
START_LOSS = 225  # Elo, in the simulations

Values = Sequence[float]
Play = Callable[[Values, Values, int], list[Any]]  # the first side's quarter points in each deal
Method = Callable[[Sequence[NumberParameter], Play, int], Values]


def tune(
    parameters: Sequence[NumberParameter], play: Play, seed: int, total: int = DEALS
) -> Values:
    """What `grabuge-arena tune` does, without its last match."""
    search = Search(parameters, total)

    def values(point: Point) -> Values:
        return [x.values[index] for x, index in zip(parameters, point, strict=True)]

    for number, deals in enumerate(search.sizes):
        sides = search.draw(number, seed)
        assert sides
        points = play(values(sides[0]), values(sides[1]), deals)
        search.trials.append(Trial(Duel(*sides, points)))
    return values(search.conclude()[1])


def spsa(parameters: Sequence[NumberParameter], play: Play, seed: int) -> Values:
    """SPSA as chess testers usually set it: a deal a step, c_end 1/20 of the range, r_end 0.002."""
    random = Random(seed)
    values, low, high = np.array([(x.start, x.low, x.high) for x in parameters], float).T
    whole, stability = np.array([x.whole for x in parameters]), DEALS / 10

    def allowed(point: Array, rounding: float) -> Values:
        point = np.clip(point, low, high)
        return list(np.where(whole, np.floor(point + rounding), point).tolist())

    for step in range(1, DEALS + 1):
        last = (high - low) / 20
        c = last * (DEALS / step) ** 0.101
        a = 0.002 * last**2 * ((stability + DEALS) / (stability + step)) ** 0.602
        flips, rounding = np.array([random.choice((-1, 1)) for _ in parameters]), random.random()
        plus, minus = (allowed(values + sign * c * flips, rounding) for sign in (1, -1))
        (points,) = play(plus, minus, 1)
        values = np.clip(values + a / c * (points - 2) * flips, low, high)
    return allowed(values, 0.5)


@click.group()
def main() -> None:
    """Measure `tune`."""


def play_planners(
    random: Random, first: Values, second: Values, deals: int, adjuster: Adjuster | None = None
) -> list[Any]:
    """A `Play` with real games. With an adjuster, the luck is taken out."""
    new, old = Side(f"planner Nodes={NODES}"), Side(f"planner Nodes={NODES}")
    for side, values in (new, first), (old, second):
        side.options.update(zip(WEAK, map(int, values), strict=True))
    played = [play_deal(new, old, RULES, random.getrandbits(64)) for _ in range(deals)]
    if not adjuster:
        return [round(2 * (one.score + 1 - other.score)) for one, other in played]
    games = np.array([[measure(game, leg) for leg, game in enumerate(deal)] for deal in played])
    return [4 * adjuster.score(score, net) for score, net in deals_of(games)]


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def planner(folder: Path) -> None:
    """Tune `planner`'s weights, and play each result against its defaults on fresh deals."""
    folder.mkdir(parents=True, exist_ok=True)
    declared = {option.name: option for option in PlannerBot.options}
    defaults = [float(declared[name].default) for name in WEAK]

    def result(label: str, method: Method, start: dict[str, int], seed: int, deals: int) -> Array:
        path = folder / f"{label} {seed}.json"
        if not path.exists():
            play = partial(play_planners, Random(f"{label} {seed}"))
            chosen = choose_parameters("planner", declared, start, list(WEAK))
            values = method([x for x in chosen if isinstance(x, NumberParameter)], play, seed)
            counts = np.bincount(play(values, defaults, deals), minlength=5).tolist()
            path.write_text(json.dumps({"values": values, "counts": counts}))
        elo, low, high = elo_interval(json.loads(path.read_text())["counts"])
        return np.array([elo, (high - low) / 2])

    runs: list[tuple[str, Method, dict[str, int], Sequence[int], int]] = [
        ("the weak start", lambda parameters, *_: [x.start for x in parameters], WEAK, [0], 400),
        ("tune from the weak start", tune, WEAK, SEEDS, 300),
        ("SPSA from the weak start", spsa, WEAK, SEEDS, 150),
        ("tune from the defaults", tune, {}, SEEDS, 400),
    ]
    for label, method, start, seeds, deals in runs:
        elos, reaches = np.array([result(label, method, start, x, deals) for x in seeds]).T
        each = ", ".join(f"{elo:+.0f}" for elo in elos)
        mean = f"{elos.mean():+.0f} ± {hypot(*reaches) / len(elos):.0f}"
        print(f"| {label} | {mean} | {each} | {deals} |", flush=True)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seeds", default=16, show_default=True)
def luck(folder: Path, seeds: int) -> None:
    """Tune `planner` from the weak start: with the luck left in, and in half the deals without."""
    folder.mkdir(parents=True, exist_ok=True)
    declared = {option.name: option for option in PlannerBot.options}
    defaults = [float(declared[name].default) for name in WEAK]
    chosen = choose_parameters("planner", declared, WEAK, list(WEAK))
    parameters = [x for x in chosen if isinstance(x, NumberParameter)]
    for deals, adjusts in (DEALS, False), (DEALS // 2, False), (DEALS // 2, True):
        label, elos = "without luck" if adjusts else "raw", []
        for seed in range(seeds):
            path = folder / f"{label} {deals} {seed}.json"
            if not path.exists():
                play = partial(
                    play_planners, Random(seed), adjuster=Adjuster() if adjusts else None
                )
                values = tune(parameters, play, seed, deals)
                points = play_planners(Random(f"last {seed}"), values, defaults, 300, Adjuster())
                path.write_text(json.dumps(elo_of_score(fmean(points) / 4)))
            elos.append(json.loads(path.read_text()))
        reach = 1.96 * stdev(elos) / seeds**0.5
        print(f"| {deals} deals, {label} | {fmean(elos):+.0f} ± {reach:.0f} |", flush=True)


# The loss of each option, or mixture of options, at a distance `z` from the best value.
SHAPES: dict[str, Callable[[Array, Array], Array]] = {
    "parabolas": lambda z, _: z**2,
    "sharp peaks": lambda z, _: np.abs(z),
    "steep on one side": lambda z, _: np.exp(np.minimum(6 * z, 3)) - np.minimum(6 * z, 3) - 1,
    "flat far away": lambda z, _: 1 - np.exp(-(z**2) / 0.08),
    "options that interact": lambda z, rotation: (rotation @ z) ** 2,
}


def simulate(method: Method, shape: str, options: int, seed: int, *, weak: bool) -> float:
    """The Elo against the best values, of a search on a random objective of this shape."""
    random = np.random.default_rng([options, seed])
    best, weights = random.uniform(20, 80, options), random.lognormal(0, 1, options)
    weights[3::4] = 0  # options that don't matter
    rotation = np.linalg.qr(random.normal(size=(options, options)))[0]
    offsets = random.choice((-1, 1), options) * random.uniform(15, 45, options)
    start = np.clip(best + offsets, 0, 100).round()

    def loss(values: Values | Array) -> float:
        return float(weights @ SHAPES[shape]((values - best) / 100, rotation))

    scale = START_LOSS / loss(start)

    def play(first: Values, second: Values, deals: int) -> list[int]:
        share = 1 / (1 + np.exp(scale * (loss(first) - loss(second)) * log(10) / 400))
        return list((2 * random.binomial(2, share, deals)).tolist())

    starts = enumerate(start if weak else best)
    parameters = [NumberParameter(f"x{n}", round(x), 0, 100, whole=True) for n, x in starts]
    return -scale * loss(method(parameters, play, seed))


@main.command()
@click.option("--seeds", default=10, show_default=True)
def simulated(seeds: int) -> None:
    """Search made-up objectives, whose best values are known."""
    print("| options | objective | tune | SPSA | tune, from the best |")
    for options in (2, 8, 30):
        for shape in SHAPES:
            means = [
                fmean(simulate(method, shape, options, seed, weak=weak) for seed in range(seeds))
                for method, weak in ((tune, True), (spsa, True), (tune, False))
            ]
            print(f"| {options} | {shape} |", *(f"{x:.0f} |" for x in means), flush=True)


@main.command()
@click.option("--rounds", default=3, show_default=True)
@click.option("--think", default=0, help="Microseconds that the bot computes for each move.")
@click.option("--affinity", is_flag=True, help="Give both commands --affinity.")
def speed(rounds: int, think: int, affinity: bool) -> None:
    """Time whole commands, with a bot that costs as little as a compiled one can."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bot, flags = [build_trivial_bot(folder), think], ["--affinity"] * affinity
        words = [ARENA, "tune", shlex.join(map(str, bot)), "--seed", 1, "--deals", DEALS, "--json"]
        walls = []
        for number in range(rounds):
            tuned = timed([*words, "--out", folder / str(number), *flags])
            deals = DEALS + json.loads(tuned.output.splitlines()[-1])["match_deals"]
            league = timed([ARENA, "run", write_league(folder, copies(bot), deals=deals), *flags])
            walls.append(league.wall / tuned.wall)
        print(f"tune against a league: {spread(walls)} times the games a second")


if __name__ == "__main__":
    main()
