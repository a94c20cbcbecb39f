"""Kill a league's arena or a worker at random moments, and compare the end with an unbroken run's.

    python -m benchmarks.chaos [--kills 50] [--deals 25] [--seed 1] [--grace 2]

Two of the six bots misbehave in the games whose bot seed has certain divisors, so that they do
the same in both leagues. It exits 1 unless the exports and the standings are equal, SQLite finds
the file whole, and no process outlives a killed arena by more than --grace seconds.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.rig import ARENA, exported, timed, write_league

SCRIPTED = Path(__file__).parents[1] / "tests" / "fakes" / "scripted.py"
SCRIPTS = {
    "steady1": [],
    "steady2": [],
    "steady3": [],
    "steady4": [],
    "frail": [
        "go%7:exit=1",
        "go%11:kill=9",
        "go%13:close=1",
        "go%13:hang",
        "gameover%3:exit",
    ],
    "rude": [
        "start:stubborn",
        "newgame%19:daemon",
        "newgame%3:spam=100000",
        "go%7:out=bestmove {id} p7",
        "go%11:out=bestmove {id} {move}",
        "go%13:flood=x",
        "go%59:hang",
        "quit:hang",
    ],
}
MATCHES = 9
VICTIMS = ["arena", "arena", "starting arena", "worker", "worker"]
MARK = "GRABUGE_CHAOS"


def make_league(folder: Path, deals: int, seed: int) -> Path:
    """Four seats, with a clock that only a hung bot runs out of, even on a busy machine."""
    bots = [
        {"name": name, "command": [sys.executable, "-I", "-S", str(SCRIPTED), *script]}
        for name, script in SCRIPTS.items()
    ]
    settings = {"players": 4, "partners": "mixed", "matches_per_bot": 6, "concurrency": 2}
    clock = {"time": "3+0", "startup": 60}
    rules = {"magazine": 4}
    return write_league(folder, bots, deals=deals, seed=seed, rules=rules, **settings, **clock)


def stored_games(database: Path) -> int:
    """The games in a store that a run may be making or writing."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return int(connection.execute("SELECT count(*) FROM games").fetchone()[0])
    except sqlite3.OperationalError:
        return 0


def survivors(league: Path) -> list[psutil.Process]:
    """The processes that came from a run of this league, wherever they have moved to."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK) == str(league):
                found.append(process)
    return found


def last_to_go(league: Path, grace: float) -> tuple[float, str]:
    """Wait for every process of a run that has ended: the seconds, and the slowest's command."""
    start = time.monotonic()
    last = ""
    while True:
        looked = time.monotonic() - start
        if not (left := survivors(league)):
            return looked, last
        with suppress(psutil.Error):
            last = " ".join(os.path.basename(word) for word in left[0].cmdline()[:4]) or last
        if looked > grace:
            for process in left:
                with suppress(psutil.Error):
                    process.kill()
            sys.exit(f"{len(left)} processes were left after {grace} s, such as: {last}")
        time.sleep(0.02)


def start_run(league: Path) -> "subprocess.Popen[bytes]":
    """Start the arena, with a mark that all its descendants inherit."""
    with open(league.with_suffix(".err"), "wb") as errors:
        return subprocess.Popen(
            [ARENA, "run", league, "--json"],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env={**os.environ, MARK: str(league)},
        )


def finish_run(arena: "subprocess.Popen[bytes]", league: Path) -> None:
    """Wait for a run, which must succeed."""
    if arena.wait():
        sys.exit(f"a run exited with {arena.returncode}:\n{league.with_suffix('.err').read_text()}")


def kill_a_worker(arena: "subprocess.Popen[bytes]", rng: random.Random) -> bool:
    """Returns whether there was one."""
    with suppress(psutil.Error):
        children = psutil.Process(arena.pid).children()
        if workers := [x for x in children if any(a.endswith(".worker") for a in x.cmdline())]:
            rng.choice(workers).kill()
            return True
    return False


def play_with_kills(league: Path, games: int, kills: int, seed: int, grace: float) -> str:
    """Play the league to its end, and say what was killed."""
    rng = random.Random(seed)
    database = league.with_suffix(".results") / "results.sqlite"
    killed: Counter[str] = Counter()
    waits = []
    arena = start_run(league)
    try:
        # Most moments follow the league's progress, so that they are spread over all of it at any
        # speed. The others fall in the start-up that follows a kill.
        moments = sorted((rng.uniform(0, 0.7 * games), rng.random()) for _ in range(kills))
        victims = rng.sample(VICTIMS * -(-kills // len(VICTIMS)), kills)
        for (progress, share), victim in zip(moments, victims, strict=True):
            pause = share * (0.6 if victim == "starting arena" else 0.03)
            while victim != "starting arena" and stored_games(database) < progress:
                if arena.poll() is not None:
                    break
                time.sleep(0.02)
            time.sleep(pause)
            while victim == "worker" and arena.poll() is None and not kill_a_worker(arena, rng):
                time.sleep(0.02)
            if arena.poll() is not None or stored_games(database) == games:
                finish_run(arena, league)
                sys.exit(f"the league was over after {killed.total()} kills: raise --deals")
            killed["worker" if victim == "worker" else "arena"] += 1
            if victim != "worker":
                arena.kill()
                arena.wait()
                waits.append(last_to_go(league, grace))
                arena = start_run(league)
        finish_run(arena, league)
    finally:
        arena.kill()
        arena.wait()
    waits.append(last_to_go(league, grace))
    seconds, slowest = max(waits)
    return (
        f"killed the arena {killed['arena']} times and a worker {killed['worker']} times;"
        f" all processes were gone in {median(wait for wait, _ in waits):.2f} s at the median,"
        f" and {seconds:.2f} s at most ({slowest})"
    )


def main() -> None:
    """Play both leagues, and compare them."""
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--deals", type=int, default=25, help=f"for each of {MATCHES} matches")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--grace", type=float, default=2.0, metavar="SECONDS")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        calm, stormy = (make_league(Path(folder), flags.deals, flags.seed) for _ in range(2))
        finish_run(start_run(calm), calm)
        games = exported(calm)
        reasons = Counter(json.loads(line)["reason"] for line in games.splitlines())
        print(f"{reasons.total()} games: {dict(reasons.most_common())}", flush=True)
        print(play_with_kills(stormy, reasons.total(), flags.kills, flags.seed, flags.grace))
        ratings = [timed([ARENA, "standings", x, "--json"]).output for x in (calm, stormy)]
        replayed = exported(stormy)
        for line in sorted(set(games.splitlines()) ^ set(replayed.splitlines())):
            print("in one league only:", line)
        with closing(sqlite3.connect(stormy.with_suffix(".results") / "results.sqlite")) as store:
            checks = {
                "same export": replayed == games,
                "same standings": ratings[0] == ratings[1],
                "integrity check": store.execute("PRAGMA integrity_check").fetchall() == [("ok",)],
            }
    for name, passed in checks.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    sys.exit(0 if all(checks.values()) else 1)


if __name__ == "__main__":
    main()
