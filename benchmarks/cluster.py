"""What Dask costs: a local cluster of two workers against two local workers, on one league.

    python -m benchmarks.cluster [--bots "book planner expert"] [--affinity] [--baseline PATH]

It needs two free cores. Each time is that of the whole `run` command, so the cluster's includes
importing Dask and checking the workers. The cluster is up only while it plays, and each of its
timings is set against the local one of the same round. The bot `trivial` is the C bot.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from benchmarks.rig import (
    ARENA,
    Timing,
    baseline_option,
    build_trivial_bot,
    exported,
    side_by_side,
    timed,
    write_league,
)

WORKERS = 2
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(
    python: Path, program: str, arguments: list[str], log: Path, ready: str, times: int
) -> Iterator[None]:
    """Run one of Dask's programs, from when it has logged `ready` so many times."""
    command = [str(python), "-m", f"distributed.cli.dask_{program}", *arguments, *LOOPBACK]
    env = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(log.parent)}
    with (
        open(log, "w") as file,
        subprocess.Popen(command, stderr=file, env=env, cwd=log.parent) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while log.read_text().count(ready) < times:
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Dask's {program} didn't start:\n{log.read_text()}")
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


@contextmanager
def local_cluster(python: Path, folder: Path) -> Iterator[str]:
    """The address of a scheduler that has its workers, each under a nanny as usual."""
    file = folder / "scheduler.json"
    scheduler = ["--port", "0", "--scheduler-file", str(file)]
    workers = ["--scheduler-file", str(file), "--nworkers", str(WORKERS), "--nthreads", "1"]
    with (
        dask(python, "scheduler", scheduler, folder / "scheduler.log", "Scheduler at", 1),
        dask(python, "worker", workers, folder / "workers.log", "Registered to", WORKERS),
    ):
        yield json.loads(file.read_text())["address"]


def play(
    arena: str, folder: Path, bots: list[object], deals: int, *flags: object
) -> tuple[Timing, str]:
    """The timing of a new league, and its games."""
    league = write_league(folder, bots, partners="mixed", deals=deals)
    return timed([arena, "run", league, *flags]), exported(league)


@click.command()
@click.option(
    "--bots", default="random greedy book", show_default=True, help="Built-ins, or trivial."
)
@click.option("--seconds", default=60.0, show_default=True, help="The league's length, roughly.")
@click.option("--deals", type=int, help="For each match, in place of --seconds.")
@click.option("--rounds", default=4, show_default=True, help="Timings of each side.")
@click.option("--affinity", is_flag=True, help="Give the local workers --affinity.")
@baseline_option
def main(
    bots: str, seconds: float, deals: int | None, rounds: int, affinity: bool, baseline: str | None
) -> None:
    """Print the cluster's games a second, as a share of the local workers' and the baseline's."""
    here = ["--concurrency", WORKERS, *["--affinity"] * affinity]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        entries: list[object] = [
            {"name": f"bot{number}", "command": [str(build_trivial_bot(folder))]}
            if name == "trivial"
            else name
            for number, name in enumerate(bots.split())
        ]
        if not deals:
            deals = 10
            while (trial := play(ARENA, folder, entries, deals, *here)[0].wall) < seconds / 4:
                deals *= 2
            deals = max(1, round(deals * seconds / trial))
        exports: set[str] = set()

        def side(name: str, arena: str, *flags: object) -> Timing:
            timing, export = play(arena, folder, entries, deals, *flags)
            exports.add(export)
            if len(exports) > 1:
                sys.exit(f"The export of a run on {name} differs from the first local one.")
            print(f"{name}: {len(export.splitlines()):,} games in {timing.wall:.1f} s", flush=True)
            return timing

        def on_dask(name: str, arena: str) -> Timing:
            python = Path(arena).with_name("python")
            with local_cluster(python, Path(tempfile.mkdtemp(dir=folder))) as address:
                return side(name, arena, "--scheduler", address)

        sides = {
            "local": partial(side, "local", ARENA, *here),
            "Dask": partial(on_dask, "Dask", ARENA),
        }
        if baseline:
            sides["the baseline's Dask"] = partial(on_dask, "the baseline's Dask", baseline)
        side_by_side(sides, [("Dask", other) for other in sides if other != "Dask"], rounds)


if __name__ == "__main__":
    main()
