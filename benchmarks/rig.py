"""What the benchmarks share: the trivial bots, league files, and timing a whole command."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import IO, NamedTuple

import click

ARENA = str(Path(sys.executable).with_name("grabuge-arena"))
_STRETCH = 0.5  # seconds in one turn of `timed_in_turns`

baseline_option = click.option(
    "--baseline",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Another install's grabuge-arena, such as the last release's, to compare with.",
)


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


class _Command:
    """A command that runs for a stretch at a time, and whose clock runs only then."""

    def __init__(self, words: Sequence[object], log: IO[str]) -> None:
        self._words, self._log = list(map(str, words)), log
        self._stopped: list[int] = []
        self._process: subprocess.Popen[bytes] | None = None
        self._wall = 0.0

    def run(self, seconds: float | None) -> bool:
        """Let it run until it ends or for `seconds`. Returns whether it has ended."""
        start = time.perf_counter()
        if not self._process:
            self._process = subprocess.Popen(
                self._words, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log
            )
            # It is left as a zombie, whose own CPU time can still be read.
            wait = (os.P_PID, self._process.pid, os.WEXITED | os.WNOWAIT)
            self._waiter = threading.Thread(target=os.waitid, args=wait, daemon=True)
            self._waiter.start()
        self.resume()
        self._waiter.join(seconds)
        if self._waiter.is_alive():
            self._stop(self._process.pid)
        self._wall += time.perf_counter() - start
        return not self._stopped

    def _stop(self, pid: int) -> None:
        """Stop it and its children. Those further down only wait for them."""
        self._stopped = [pid]
        os.kill(pid, signal.SIGSTOP)
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                self._stopped += map(int, children.read_text().split())
        _signal(self._stopped, signal.SIGSTOP)

    def resume(self) -> None:
        """Undo the last stop."""
        _signal(self._stopped[::-1], signal.SIGCONT)
        self._stopped = []

    def timing(self) -> Timing:
        """What it cost, once it has ended. A failure is fatal."""
        assert self._process
        pid = self._process.pid
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        _, status, usage = os.wait4(pid, 0)
        self._process.returncode = os.waitstatus_to_exitcode(status)
        self._log.seek(0)
        output = self._log.read()
        if self._process.returncode:
            sys.exit(f"{self._words} failed:\n{output}")
        cpu, own_cpu = (
            usage.ru_utime + usage.ru_stime,
            sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"),
        )
        return Timing(self._wall, cpu, usage.ru_maxrss / 1024, output, own_cpu)


def _signal(pids: list[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def timed(command: Sequence[object]) -> Timing:
    """Run a command, which must succeed."""
    with tempfile.TemporaryFile("w+") as log:
        running = _Command(command, log)
        running.run(None)
        return running.timing()


def timed_in_turns(
    commands: Sequence[Sequence[object]], interlude: Callable[[], None]
) -> list[Timing]:
    """Run commands in turns of half a second, and call `interlude` after each round of turns.

    A machine's speed drifts. This way the commands, and what the interlude measures, all meet the
    same drift.
    """
    with ExitStack() as stack:
        each = [_Command(x, stack.enter_context(tempfile.TemporaryFile("w+"))) for x in commands]
        for command in each:
            stack.callback(command.resume)
        unfinished = each
        while unfinished := [command for command in unfinished if not command.run(_STRETCH)]:
            interlude()
        return [command.timing() for command in each]


def side_by_side(
    sides: Mapping[str, Callable[[], Timing]], pairs: Sequence[tuple[str, str]], rounds: int
) -> None:
    """Time each side once a round, and print each pair's ratio of games a second.

    The sides must play the same games. Their order is reversed every round, to cancel drift.
    """
    walls: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(rounds):
        for name in reversed(walls) if number % 2 else walls:
            walls[name].append(sides[name]().wall)
    for name, base in pairs:
        ratios = [theirs / ours for ours, theirs in zip(walls[name], walls[base], strict=True)]
        print(f"{name} against {base}: {spread(ratios)} times the games a second", flush=True)


def spread(ratios: Sequence[float]) -> str:
    """The median and the range."""
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def exported(league: Path) -> str:
    """The lines of `export` without the seats' times, which no two runs share."""
    return re.sub(r', "clocks": .*', "}", timed([ARENA, "export", league]).output)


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
