"""What the bots' frozen copies cost: python -m benchmarks.copies [--baseline PROGRAM].

Each league has the trivial C bot, and is played once before it is timed.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import click

from benchmarks.rig import (
    ARENA,
    Timing,
    baseline_option,
    build_trivial_bot,
    spread,
    timed,
    write_league,
)
from grabuge_arena import Arena, League

SETTINGS = {"players": 2, "deals": 1, "rules": {"turn_limit": 4}, "concurrency": 1}


def write_bot(folder: Path, program: Path) -> None:
    """A folder that is a bot."""
    folder.mkdir(parents=True)
    shutil.copy(program, folder / "bot")
    (folder / "bot.yaml").write_text("command: ./bot\n")


def with_entries(folder: Path, program: Path) -> Path:
    """300 entries, in a gauntlet."""
    for number in range(300):
        write_bot(folder / f"in/{number}", program)
    keys = {"bots_from": "in/*", "gauntlet": ["mine"], "sandbox": False, "seed": None}
    return with_one_bot(folder, program, **keys)


def with_one_bot(folder: Path, program: Path, **keys: object) -> Path:
    """The bot "mine", and one opponent."""
    for name in ("mine", "other"):
        write_bot(folder / name, program)
    return write_league(folder, [{"cwd": "mine"}, {"cwd": "other"}], **SETTINGS, **keys)


def with_files(folder: Path, program: Path) -> Path:
    """A bot of 5,000 files."""
    league = with_one_bot(folder, program)
    for number in range(4998):
        path = folder / f"mine/lib/{number // 100}/{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(os.urandom(1000).hex())
    return league


def with_weights(folder: Path, program: Path) -> Path:
    """A bot with 300 MB of weights."""
    league = with_one_bot(folder, program)
    (folder / "mine/weights.bin").write_bytes(os.urandom(10**6) * 300)
    return league


def compare(title: str, sides: Mapping[str, Callable[[], Timing]], rounds: int) -> None:
    """Print the first side's cost over the last's. Their order is reversed every round."""
    timings: dict[str, list[Timing]] = {name: [] for name in sides}
    for number in range(rounds):
        for name in reversed(timings) if number % 2 else timings:
            timings[name].append(sides[name]())
    ours, theirs = timings[next(iter(sides))], timings[next(reversed(timings))]
    pairs = list(zip(ours, theirs, strict=True))
    print(f"{title}: {spread([x.wall for x in ours])} s", end="")
    if len(sides) > 1:
        wall, cpu = spread([x.wall / y.wall for x, y in pairs]), [x.cpu / y.cpu for x, y in pairs]
        print(f", {wall} times {next(reversed(timings))}, and {spread(cpu)} in CPU time", end="")
    print(flush=True)


def edit(league: Path) -> None:
    """Give "mine" a new version."""
    (league.parent / "mine/notes").write_bytes(os.urandom(8))


def edit_and_run(league: Path) -> Timing:
    """The cost of playing a new version."""
    edit(league)
    return timed([ARENA, "run", league])


def seconds_to_follow(league: Path) -> float:
    """From the command to its first game, with no results yet."""
    started = time.monotonic()
    command = [ARENA, "run", str(league), "--follow"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr and any(line.startswith(b"Playing") for line in process.stderr)
        seconds = time.monotonic() - started
        process.terminate()
        process.communicate()
    return seconds


@click.command(help=__doc__)
@baseline_option
@click.option("--rounds", default=3, show_default=True)
@click.option("--entries/--no-entries", default=True, help="The slowest case.")
def main(baseline: str | None, rounds: int, entries: bool) -> None:
    """Run every case."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        program = build_trivial_bot(scratch)
        for case in (*[with_entries] * entries, with_files, with_weights):
            league, sides = case(scratch / case.__name__, program), {}
            for side, arena in ("this", ARENA), ("the baseline", baseline):
                if arena:
                    sides[side] = partial(timed, [arena, "run", league, "--out", scratch / side])
                    sides[side]()
            compare(f"A rerun with nothing to play. {case.__doc__}".rstrip("."), sides, rounds)
            for side in sides:
                shutil.rmtree(scratch / side)
        new, old = (with_one_bot(scratch / age, program) for age in ("new", "old"))
        for league in (new, *[old] * 99):
            edit(league)
            with Arena(League.load(league)) as playing:
                list(playing.play())
        edits = {"100": partial(edit_and_run, old), "one at version 2": partial(edit_and_run, new)}
        compare("An edit at version 100", edits, rounds)
        seconds = seconds_to_follow(with_files(scratch / "followed", program))
        print(f"--follow plays its first game after {seconds:.1f} s, with 5,000 files just written")


if __name__ == "__main__":
    main()
