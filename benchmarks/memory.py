"""Peak memory and descriptors of a league of 100,000 games, against one of 10,000. Needs Linux.

    python -m benchmarks.memory [--games 10000] [--magazine 20] [--turn-limit N] [--concurrency N]

Each figure is the most that one process had in the whole of `run`, with its standings and its
report. Memory is the kernel's high-water mark. Descriptors are counted 20 times a second from the
first worker on: the trial of the bots before that is the same in both, and too brief to sample.
It exits 1 if the long league takes over 1.2 times the memory of the short one, or more descriptors.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.rig import ARENA, build_trivial_bot, copies, count_games, write_league

MOST_GROWTH = 1.2
ROLES = ("arena", "worker")


def high_water(process: psutil.Process) -> int:
    """KiB. A process that has just ended has none."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) if found else 0


def measure(league: Path) -> tuple[Counter[str], Counter[str]]:
    """The peak KiB and the most descriptors held, by role."""
    memory: Counter[str] = Counter()
    descriptors: Counter[str] = Counter()
    last: dict[int, int] = {}
    command = [ARENA, "run", str(league), "--json"]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as arena:
        workers: list[psutil.Process] = []
        listed = 0.0
        while arena.poll() is None:
            with suppress(psutil.Error, OSError):
                if time.monotonic() > listed + 1 or not workers:
                    listed = time.monotonic()
                    workers = [x for x in arena.children() if "-m" in x.cmdline()]
                for role, process in [("arena", arena), *(("worker", x) for x in workers)]:
                    memory[role] = max(memory[role], high_water(process))
                    # A count must last two looks: starting a process takes a few for an instant.
                    now = process.num_fds() if workers or last.get(process.pid) else 0
                    descriptors[role] = max(descriptors[role], min(now, last.get(process.pid, 0)))
                    last[process.pid] = now
            time.sleep(0.05)
    if arena.returncode:
        sys.exit(f"{command} failed")
    return memory, descriptors


def main() -> None:
    """Play both leagues, and compare them."""
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--games", type=int, default=10_000, help="in the short league")
    parser.add_argument("--magazine", type=int, default=20, help="fewer cards make shorter games")
    parser.add_argument("--turn-limit", type=int, help="and so do fewer turns")
    parser.add_argument("--concurrency", type=int)
    flags = parser.parse_args()
    figures = []
    with tempfile.TemporaryDirectory() as name:
        bots = copies([build_trivial_bot(Path(name))])
        rules = {"magazine": flags.magazine, "turn_limit": flags.turn_limit}
        settings = {"rules": rules, "concurrency": flags.concurrency}
        for wanted in (flags.games, 10 * flags.games):
            league = write_league(Path(name), bots, deals=wanted // 2, **settings)
            memory, descriptors = measure(league)
            figures.append((memory, descriptors))
            each = (f"{x} {memory[x] / 1024:.1f} MiB, {descriptors[x]} descriptors" for x in ROLES)
            print(f"{count_games(league)[0]:,} games: {'; '.join(each)}", flush=True)
    (short, few), (long, many) = figures
    growth = {role: long[role] / short[role] for role in ROLES}
    print("growth of memory:", ", ".join(f"{role} {x:.2f}" for role, x in growth.items()))
    flat = max(growth.values()) <= MOST_GROWTH and all(many[x] <= few[x] for x in ROLES)
    sys.exit(0 if flat else 1)


if __name__ == "__main__":
    main()
