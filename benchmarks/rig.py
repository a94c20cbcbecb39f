"""What the benchmarks share: the trivial bots, league files, and timing a whole command."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

ARENA = str(Path(sys.executable).with_name("grabuge-arena"))
_STRETCH = 0.5  # seconds between two interludes


class Timing(NamedTuple):
    """The cost of a command."""

    wall: float  # seconds
    cpu: float  # seconds, of it and of the children that it waited for
    peak: float  # MiB, of the largest of those processes
    output: str
    own_cpu: float  # seconds, of that one process


def compile_c(source: str, folder: Path) -> Path:
    """Build one of this folder's C files into `folder`."""
    program = folder / Path(source).stem
    subprocess.run(["cc", "-O2", "-o", program, Path(__file__).with_name(source)], check=True)
    return program


def build_trivial_bot(folder: Path) -> Path:
    """The C bot that answers one move at a time, at once."""
    return compile_c("trivial.c", folder)


def write_league(folder: Path, bots: Sequence[object], **settings: object) -> Path:
    """A new league file with a fixed seed, which has no results yet."""
    path = folder / f"league{len(list(folder.glob('*.yaml')))}.yaml"
    path.write_text(json.dumps({"seed": 1, "partners": "same", "bots": bots, **settings}))
    return path


def copies(command: Sequence[object], count: int = 2) -> list[dict[str, object]]:
    """League entries for one command under several names."""
    return [{"name": f"bot{n}", "command": list(map(str, command))} for n in range(count)]


def timed(command: Sequence[object], interlude: Callable[[], None] | None = None) -> Timing:
    """Run a command, which must succeed.

    With `interlude`, it and its children are stopped every half second while that is called, off
    its clock. What the interlude measures has then met the same moods of the machine.
    """
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        with open(os.pidfd_open(process.pid), "rb", buffering=0) as ended:
            while not select.select([ended], [], [], _STRETCH if interlude else None)[0]:
                assert interlude
                with _stopped(process.pid):
                    start -= time.perf_counter()
                    interlude()
                    start += time.perf_counter()
        wall = time.perf_counter() - start
        ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{output}")
    own_cpu = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output, own_cpu)


@contextmanager
def _stopped(pid: int) -> Iterator[None]:
    """Stop a process and its children. Those further down only wait for them."""
    family = [pid]
    try:
        os.kill(pid, signal.SIGSTOP)
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                family += map(int, children.read_text().split())
        _signal(family, signal.SIGSTOP)
        yield
    finally:
        _signal(family[::-1], signal.SIGCONT)


def _signal(pids: list[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def side_by_side(base: Callable[[], Timing], other: Callable[[], Timing], rounds: int = 5) -> str:
    """How many times the games a second `other` plays: each timing against two of `base`."""
    before, ratios = base().wall, []
    for _ in range(rounds):
        taken, after = other().wall, base().wall
        ratios.append((before + after) / 2 / taken)
        before = after
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) times the games a second"


def count_games(league: Path) -> tuple[int, int]:
    """A played league's games and requests. A forfeit would spoil the figures, so it is fatal."""
    games = [json.loads(line) for line in timed([ARENA, "export", league]).output.splitlines()]
    if any(game["offender"] is not None for game in games):
        sys.exit(f"a game of {league} was forfeited")
    return len(games), sum(game["requests"] for game in games)


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this process, and all that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
