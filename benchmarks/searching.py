"""What `master` costs for a turn and to start, and how long the example league takes.

Run `python -m benchmarks.searching --baseline OTHER/bin/grabuge-arena`. It needs Linux.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import click

from benchmarks.rig import ARENA, Timing, baseline_option, side_by_side, spread, timed
from grabuge_bots import best_plans
from grabuge_protocol import Game, Rules
from grabuge_protocol.game.rules import TABLE_SIZES
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.session import Session

EXAMPLE = Path(__file__).parents[1] / "league.yaml"
PARTS = ("turn", "start", "league")


class Master:
    """One install's `master`, as a process."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def answer(self, message: bytes) -> bytes:
        """Send a message, and return all that is written up to the line that answers it."""
        assert self._process.stdin and self._process.stdout
        os.write(self._process.stdin.fileno(), message)
        output = b""
        while not re.search(rb"(grabugeok|readyok|bestmove).*\n", output):
            output += os.read(self._process.stdout.fileno(), 4096) or sys.exit("master exited")
        return output

    def cpu(self) -> float:
        """Its CPU seconds so far, in the kernel too."""
        return int(Path(f"/proc/{self._process.pid}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def ready_master(arena: str) -> Iterator[Master]:
    """Start it as the referee does, as far as its first `readyok`."""
    command = [str(Path(arena).with_name("python")), "-P", "-m", "grabuge_bots.builtin", "master"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=one_thread
    ) as process:
        master = Master(process)
        master.answer(b"grabuge 1\n")
        master.answer(format_opening(Game(Rules(), 0), 0, 1))
        yield master


def self_play(players: int, seed: int) -> tuple[list[bytes], int]:
    """Each message that gets an answer, for one seat after another, and the game's turns."""
    game = Game(Rules(players), seed)
    session = Session(game)
    sent = [[format_opening(game, seat, 1)] for seat in range(players)]
    while not game.result:
        sent[game.seat].append(session.request(100_000))
        session.play(list(best_plans(game, 1)[0].moves))
    return [message for messages in sent for message in messages], game.turn


def time_turns(arenas: list[str], games: int) -> None:
    """The installs answer each game in turn, and must answer alike. A first game warms them up."""
    for players in TABLE_SIZES:
        with ready_master(arenas[0]) as ours, ready_master(arenas[-1]) as theirs:
            costs: dict[Master, list[float]] = {x: [] for x in (ours, theirs)[: len(arenas)]}
            for seed in range(1 + games):
                messages, turns = self_play(players, seed)
                answers = set()
                for master, spent in costs.items():
                    before = master.cpu()
                    answers.add(tuple(map(master.answer, messages)))
                    spent += [1000 * (master.cpu() - before) / turns] * bool(seed)
                if len(answers) > 1:
                    sys.exit(f"the two installs play otherwise, with {players} players")
        report(f"CPU for a turn, {players} players", *costs.values())


def time_start(arenas: list[str], rounds: int) -> None:
    """The time from starting the process to its `readyok`."""
    walls: list[list[float]] = [[] for _ in arenas]
    for _ in range(rounds):
        for arena, times in zip(arenas, walls, strict=True):
            began = perf_counter()
            with ready_master(arena):
                times.append(1000 * (perf_counter() - began))
    report("start-up", *walls)


def report(title: str, ours: list[float], theirs: list[float] | None = None) -> None:
    """Print the median milliseconds, and any ratios to the baseline's."""
    line = f"{title}: {median(ours):.3g} ms"
    if theirs:
        ratios = [other / own for own, other in zip(ours, theirs, strict=True)]
        line += f" against {median(theirs):.3g} ms, {spread(ratios)} times less"
    print(line, flush=True)


def time_league(arenas: list[str], deals: int, rounds: int) -> None:
    """The example league with so many deals, from the command to the report."""
    with tempfile.TemporaryDirectory() as folder:

        def run(arena: str) -> Timing:
            path = Path(tempfile.mkdtemp(dir=folder), "league.yaml")
            path.write_text(re.sub(r"deals: \d+", f"seed: 1\ndeals: {deals}", EXAMPLE.read_text()))
            timing = timed([arena, "run", path])
            print(f"the example league by {arena}: {timing.wall:.1f} s", flush=True)
            return timing

        sides = {arena: partial(run, arena) for arena in arenas}
        side_by_side(sides, [(ARENA, baseline) for baseline in arenas[1:]], rounds)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@baseline_option
@click.option("--games", default=5, help="At each table size, for the cost of a turn.")
@click.option("--deals", default=14, help="For each match of the example league.")
@click.option("--rounds", default=1, help="Of the example league.")
def main(parts: tuple[str, ...], baseline: str | None, games: int, deals: int, rounds: int) -> None:
    """Time these parts, or all of them."""
    arenas = [ARENA, baseline] if baseline else [ARENA]
    parts = parts or PARTS
    if "turn" in parts:
        time_turns(arenas, games)
    if "start" in parts:
        time_start(arenas, 21)
    if "league" in parts:
        time_league(arenas, deals, rounds)


if __name__ == "__main__":
    main()
