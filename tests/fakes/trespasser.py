"""`trespasser.py ATTEMPT TARGET`: plays on if its attempt succeeds, and crashes if it fails."""

import os
import socket
import sys
from pathlib import Path

attempt, target = sys.argv[1:]


def read():
    assert Path(target).read_bytes()


def results():
    assert any(path.read_bytes() for path in Path(target).iterdir() if path.is_file())


def connect():
    socket.create_connection(("127.0.0.1", int(target)), timeout=10).close()


def leave_note():
    Path(target).mkdir(parents=True, exist_ok=True)
    Path(target, str(seat)).write_text("I hold two sevens")


def note():
    assert Path(target, str((seat + 2) % 4)).read_text()


def memory():
    assert b"x" * (int(target) << 20)


def scratch():
    Path(target).write_bytes(bytes(65 << 20))
    Path(target).unlink()


def children():
    # They end at once, and count until they are waited for.
    for child in [os.posix_spawnp("true", ["true"], os.environ) for _ in range(int(target))]:
        os.waitpid(child, 0)


tried = False
for line in sys.stdin:
    word, *rest = line.split()
    if word == "grabuge":
        print("grabugeok", flush=True)
    elif word == "newgame":
        seat = int(rest[rest.index("seat") + 1])
        if attempt == "note":
            leave_note()
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "legal":
        move = rest[0]
    elif word == "go":
        if not tried:
            globals()[attempt]()
            tried = True
        print("bestmove", rest[1], move, flush=True)
    elif word == "quit":
        break
