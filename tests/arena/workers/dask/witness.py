"""A bot that plays the first or last legal move, and notes each game's seed in NOTES/PID.

While NOTES/hold-N exists it hangs in its Nth game, and says so in NOTES/PID.held.
"""

import os
import sys
import time
from pathlib import Path

NOTES, CHOICE = Path(sys.argv[1]), int(sys.argv[2])

games = 0
print("witness here", file=sys.stderr, flush=True)
for line in sys.stdin:
    word, *rest = line.split()
    if word == "grabuge":
        print("grabugeok", flush=True)
    elif word == "newgame":
        games += 1
        with open(NOTES / str(os.getpid()), "a") as file:
            print(rest[rest.index("seed") + 1], file=file)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "legal":
        legal = rest
    elif word == "go":
        while (NOTES / f"hold-{games}").exists():
            (NOTES / f"{os.getpid()}.held").touch()
            time.sleep(0.05)
        print("bestmove", rest[rest.index("id") + 1], legal[CHOICE], flush=True)
    elif word == "quit":
        break
