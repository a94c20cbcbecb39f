"""A well-behaved bot that starts quickly, and plays the first legal move.

With NOTES set to a folder, each process writes there every line that it is sent.
With the argument `last` it plays the last legal move, which is far weaker.
"""

import os
import sys

notes = None
if "NOTES" in os.environ:
    notes = open(os.path.join(os.environ["NOTES"], str(os.getpid())), "w", buffering=1)  # noqa: SIM115

for line in sys.stdin:
    if notes:
        notes.write(line)
    word, *rest = line.split()
    if word == "grabuge":
        print("option name Depth type spin default 1 min 1 max 9\ngrabugeok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "legal":
        move = rest[-1] if "last" in sys.argv else rest[0]
    elif word == "go":
        print("bestmove", rest[1], move, flush=True)
