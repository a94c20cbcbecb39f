"""What Dask costs: a local cluster of two workers against two local workers, on one league.

    python -m benchmarks.cluster [--bots "book planner expert"]

It needs two free cores. Each time is that of the whole `run` command, so the cluster's includes
importing Dask and checking the workers. The cluster is up only while it plays, and each of its
timings is set against the local ones just before and after it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from benchmarks.rig import ARENA, Timing, side_by_side, timed, write_league

WORKERS = 2
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(program: str, arguments: list[str], log: Path, ready: str, times: int) -> Iterator[None]:
    """Run one of Dask's programs, from when it has logged `ready` so many times."""
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *LOOPBACK]
    env = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(log.parent)}
    with open(log, "w") as file, subprocess.Popen(command, stderr=file, env=env) as process:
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
def local_cluster(folder: Path) -> Iterator[str]:
    """The address of a scheduler that has its workers, each under a nanny as usual."""
    file = folder / "scheduler.json"
    scheduler = ["--port", "0", "--scheduler-file", str(file)]
    workers = ["--scheduler-file", str(file), "--nworkers", str(WORKERS), "--nthreads", "1"]
    with (
        dask("scheduler", scheduler, folder / "scheduler.log", "Scheduler at", 1),
        dask("worker", workers, folder / "workers.log", "Registered to", WORKERS),
    ):
        yield json.loads(file.read_text())["address"]


def play(folder: Path, bots: list[str], deals: int, *flags: object) -> tuple[Timing, str]:
    """The timing of a new league, and its export."""
    league = write_league(folder, bots, partners="mixed", deals=deals)
    return timed([ARENA, "run", league, *flags]), timed([ARENA, "export", league]).output


@click.command()
@click.option("--bots", default="random greedy book", show_default=True, help="Built-ins.")
@click.option("--seconds", default=60.0, show_default=True, help="The league's length, roughly.")
@click.option("--rounds", default=3, show_default=True, help="Timings of the cluster.")
def main(bots: str, seconds: float, rounds: int) -> None:
    """Print the cluster's games a second, as a share of the local workers'."""
    names, here = bots.split(), ("--concurrency", WORKERS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        deals = 10
        while (trial := play(folder, names, deals, *here)[0].wall) < seconds / 4:
            deals *= 2
        deals = max(1, round(deals * seconds / trial))
        exports: set[str] = set()

        def side(name: str, *flags: object) -> Timing:
            timing, export = play(folder, names, deals, *flags)
            exports.add(export)
            if len(exports) > 1:
                sys.exit(f"The export of a {name} run differs from the first local one.")
            print(f"{name}: {len(export.splitlines()):,} games in {timing.wall:.1f} s", flush=True)
            return timing

        def on_dask() -> Timing:
            with local_cluster(Path(tempfile.mkdtemp(dir=folder))) as address:
                return side("Dask", "--scheduler", address)

        ratio = side_by_side(lambda: side("local", *here), on_dask, rounds)
    print(f"Dask against local, among {', '.join(names)}: {ratio}")


if __name__ == "__main__":
    main()
