"""What Dask costs: a local cluster of two workers against two local workers, on one league.

Run `python benchmarks/cluster.py` on a quiet machine with two free cores. Each side's time is that
of the whole `run` command, so the cluster's includes importing Dask and checking the workers.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TARGET = 0.85
WORKERS = 2
ARENA = [sys.executable, "-c", "from grabuge_cli.arena import main; main()"]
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


def arena(*arguments: str | Path) -> str:
    done = subprocess.run([*ARENA, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def play(folder: Path, bots: list[str], deals: int, *flags: str) -> tuple[float, str]:
    """The seconds that a new league takes, and its export."""
    league = Path(tempfile.mkdtemp(dir=folder), "league.yaml")
    league.write_text(json.dumps({"players": 4, "deals": deals, "seed": 1, "bots": bots}))
    started = time.perf_counter()
    arena("run", league, "--json", *flags)
    return time.perf_counter() - started, arena("export", league)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="the league's length, roughly")
    parser.add_argument("--bots", nargs="+", default=["random", "greedy", "book"])
    arguments = parser.parse_args()
    seconds, bots = arguments.seconds, arguments.bots
    local = ("--concurrency", str(WORKERS))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        deals = 10
        while (trial := play(folder, bots, deals, *local)[0]) < seconds / 6:
            deals *= 2
        deals = max(1, round(deals * seconds / trial))
        local_seconds, local_export = play(folder, bots, deals, *local)
        with local_cluster(folder) as address:
            cluster_seconds, cluster_export = play(folder, bots, deals, "--scheduler", address)
    if cluster_export != local_export:
        sys.exit("The cluster's export differs from the local one.")
    games = local_export.count("\n")
    print(f"{games:,} games among {', '.join(bots)}; both exports are the same")
    for label, taken in (("local", local_seconds), ("Dask", cluster_seconds)):
        print(f"{WORKERS} {label + ' workers':<14} {taken:6.1f} s {games / taken:8.1f} games/s")
    print(f"Dask against local: {local_seconds / cluster_seconds:.2f} (target: at least {TARGET})")


if __name__ == "__main__":
    main()
