"""How strong is each built-in bot? Prints the tables of docs/bots.md.

    python -m benchmarks.ladder FOLDER [PART] ... [--deals N] [--concurrency N]

Each figure is a seeded league that `grabuge-arena` plays into FOLDER, so a stopped run goes on
where it was. Exits with status 1 if a target is missed or a bot faults.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean, median, stdev
from typing import NamedTuple

from grabuge_bots import Bot, NewGame, Request, play_game, play_out
from grabuge_bots.builtin import BUILTINS, load_builtin
from grabuge_bots.builtin.book import MAXIMS
from grabuge_protocol import Game, Rules
from grabuge_protocol.game.rules import TABLE_SIZES
from grabuge_protocol.game.shuffle import derive

ARENA = Path(sys.executable).with_name("grabuge-arena")
DEALS = 1000
MOST_TURNS = 50
MOST_MS = 1
MOST_START_UP = 3

# The least score of a bot against a rival: with 2 or 4 players, and with 6 or 8.
TARGETS = {
    ("greedy", "random"): (0.5, 0.5),
    ("book", "greedy"): (0.5, 0.5),
    ("planner", "greedy"): (0.72, 0.68),
    ("planner", "book"): (0.58, 0.55),
    ("expert", "planner"): (0.65, 0.58),
    ("master", "planner"): (0.79, 0.76),
    ("master", "expert"): (0.60, 0.57),
}

Rows = Iterator[tuple[list[str], bool]]  # each row's cells, and whether it meets its targets


class Leagues(NamedTuple):
    """Where and how the leagues are played."""

    folder: Path
    deals: int
    concurrency: int


class Score(NamedTuple):
    """The first bot's share of the points."""

    mean: float
    reach: float  # half the 95% interval, counting a deal's two games as one observation
    games: int
    faults: int

    @classmethod
    def of(cls, deals: Sequence[float], faults: int = 0) -> "Score":
        """The score over deals of two games each."""
        return cls(fmean(deals), 1.96 * stdev(deals) / len(deals) ** 0.5, 2 * len(deals), faults)

    def __str__(self) -> str:
        faults = f", {self.faults} faults" if self.faults else ""
        return f"{self.mean:.1%} ± {100 * self.reach:.1f}{faults}"


def play(leagues: Leagues, name: str, rival: object, label: str, **keys: object) -> Score:
    """Play the league of the built-in `name` and one rival, whose seed follows from `label`."""
    path = leagues.folder / f"{label}.yaml"
    seed = derive(0, f"ladder {label}", 128)
    league = {
        "partners": "same",
        "deals": leagues.deals,
        "seed": seed,
        "bots": [name, rival],
        **keys,
    }
    path.write_text(json.dumps(league))
    flags = "--json", "--concurrency", str(leagues.concurrency)
    subprocess.run([ARENA, "run", path, *flags], check=True, stdout=subprocess.DEVNULL)
    lines = subprocess.check_output([ARENA, "export", path], text=True).splitlines()
    games = [json.loads(line) for line in lines]
    deals = defaultdict(list)
    for game in games:
        winner = game["winner"]
        deals[game["deal"]].append(0.5 if winner is None else game["seats"][winner] == name)
    faults = sum(game["offender"] is not None for game in games)
    return Score.of([fmean(pair) for pair in deals.values()], faults)


def rungs(leagues: Leagues, *names: str) -> Rows:
    """These bots against the rungs below them, at each table size."""
    yield ["match", *(f"{players} players" for players in TABLE_SIZES)], True
    for (name, rival), targets in TARGETS.items():
        if name in names:
            cells, met = [f"`{name}` against `{rival}`"], True
            for players in TABLE_SIZES:
                score = play(leagues, name, rival, f"{name}-{rival}-{players}", players=players)
                cells.append(str(score))
                met &= score.mean >= targets[players > 4] and score.mean - score.reach > 0.5
                met &= not score.faults
            yield cells, met


def lengths(leagues: Leagues) -> Rows:
    """How long the games of `master` against itself last."""
    yield ["players", "turns", "games at the limit"], True
    for players in TABLE_SIZES:
        seeds = [derive(deal, f"ladder lengths {players}", 64) for deal in range(leagues.deals)]
        turns = [play_out(Game(Rules(players), seed)).turns for seed in seeds]
        stopped = turns.count(Rules().turn_limit)
        met = fmean(turns) < MOST_TURNS and stopped < len(turns) / 100
        yield [str(players), f"{fmean(turns):.0f}", f"{stopped} of {len(turns)}"], met


def maxims(leagues: Leagues) -> Rows:
    """`book` against itself with one maxim switched off, at four seats."""
    yield ["option", "maxim", "score with it"], True
    for maxim, advice in MAXIMS.items():
        rival = {"name": "without", "builtin": "book", "options": {maxim: False}}
        score = play(leagues, "book", rival, f"maxim-{maxim}")
        yield [f"`{maxim}`", advice, str(score)], not score.faults


def hurry(leagues: Leagues) -> Rows:
    """The slowest bots against `planner` on a short clock."""
    yield ["bot", "players", "games at 1+0.02", "faults"], True
    short = leagues._replace(deals=min(25, leagues.deals))
    for name, players in product(("expert", "master"), TABLE_SIZES):
        label = f"hurry-{players}" if name == "expert" else f"hurry-{name}-{players}"
        score = play(short, name, "planner", label, players=players, time="1+0.02")
        yield [f"`{name}`", str(players), str(score.games), str(score.faults)], not score.faults


class Timed(Bot):
    """A built-in, and the CPU time that its choices took."""

    def __init__(self, name: str) -> None:
        self.bot = load_builtin(name)
        self.options = self.bot.options
        self.seconds = 0.0

    def new_game(self, start: NewGame) -> None:
        self.bot.new_game(start)

    def choose(self, request: Request) -> str | Sequence[str]:
        began = time.process_time()
        moves = self.bot.choose(request)
        self.seconds += time.process_time() - began
        return moves


def cost(leagues: Leagues) -> Rows:
    """Each bot's CPU for a turn, in games against itself, and for its handshake."""
    yield ["bot", *(f"{players} players" for players in TABLE_SIZES), "start-up"], True
    for name in BUILTINS:
        means = []
        for players in TABLE_SIZES:
            bot = Timed(name)
            turns = sum(play_game([bot, bot], Rules(players), seed).turns for seed in range(20))
            means.append(1000 * bot.seconds / turns)
        command = ["-m", "grabuge_bots.builtin", name]
        ratio = median(start_up(command) / start_up(["-c", "pass"]) for _ in range(21))
        cells = [f"`{name}`", *(f"{mean:.2g} ms" for mean in means), f"{ratio:.1f}"]
        yield cells, max(means) <= MOST_MS and ratio <= MOST_START_UP


def start_up(arguments: list[str]) -> float:
    """The CPU time of a Python process that is sent the handshake and nothing more."""
    reader, writer = os.pipe()
    os.write(writer, b"grabuge 1\n")
    os.close(writer)
    with subprocess.Popen(
        [sys.executable, *arguments], stdin=reader, stdout=subprocess.DEVNULL
    ) as process:
        usage = os.wait4(process.pid, 0)[2]
    os.close(reader)
    return usage.ru_utime + usage.ru_stime


PARTS: dict[str, Callable[[Leagues], Rows]] = {
    "lower": lambda leagues: rungs(leagues, "greedy", "book"),
    "planner": lambda leagues: rungs(leagues, "planner"),
    "expert": lambda leagues: rungs(leagues, "expert"),
    "master": lambda leagues: rungs(leagues, "master"),
    "lengths": lengths,
    "maxims": maxims,
    "hurry": hurry,
    "cost": cost,
}


def main() -> int:
    """Print the parts that the arguments name, or all of them."""
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--deals", type=int, default=DEALS, help="for each score")
    parser.add_argument("--concurrency", type=int, default=os.cpu_count() or 1)
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}")
    if arguments.deals < 2:
        parser.error("an interval needs 2 deals or more")
    leagues = Leagues(arguments.folder, arguments.deals, arguments.concurrency)
    leagues.folder.mkdir(parents=True, exist_ok=True)
    missed = False
    for name in arguments.parts or PARTS:
        for number, (cells, met) in enumerate(PARTS[name](leagues)):
            print("|", " | ".join(cells), "|" if met else "| MISSED", flush=True)
            if not number:
                print("|" + " --- |" * len(cells))
            missed |= not met
        print()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
