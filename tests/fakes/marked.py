"""A bot that puts its marker, the first argument, into all that it writes.

It also repeats its seed and what it hears. Unless the second argument is `sound`, it crashes once
and later makes one bad reply, each time on hearing another seat.
"""

import os
import sys

marker, sound = sys.argv[1], "sound" in sys.argv
requests, hearing = 0, False


def first_time(what):
    path = os.path.join(os.environ["STATE"], f"{marker}-{what}")
    if sound or not hearing or os.path.exists(path):
        return False
    os.mkdir(path)
    return True


for line in sys.stdin:
    word, *rest = line.split()
    if word == "grabuge":
        print(f"id name {marker}-id\noption name Note type string default none", flush=True)
        print("grabugeok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "newgame":
        seed, requests = rest[rest.index("seed") + 1], 0
        print(line, f"{marker}-stderr <b>{seed}</b>", file=sys.stderr, flush=True)
    elif word == "heard":
        hearing = True
        print(line, file=sys.stderr, flush=True)
    elif word == "legal":
        move = rest[0]
    elif word == "go":
        requests += 1
        if first_time("crashed"):
            raise RuntimeError(f"{marker}-traceback")
        if first_time("cheated"):
            move = f"{marker}-reply"
        if requests == 1:
            print(f"info string {marker}-info {seed}\nsay {marker}-say")
        hearing = False
        print("bestmove", rest[1], move, flush=True)
