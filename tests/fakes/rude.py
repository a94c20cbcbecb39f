"""rude.py HABIT: a bot that plays the first legal move, and uses the processor as HABIT says.

It logs `gameover` and `quit`, and makes the file `moved` in the folder GRABUGE_TEST_SIGNALS.
"""

import fcntl
import os
import sys
import threading
import time
from contextlib import suppress

habit = sys.argv[1]
END = time.monotonic() + 240  # so that nothing outlives a failed test for long
MOVED = os.path.join(os.environ.get("GRABUGE_TEST_SIGNALS", "."), "moved")
waiting = threading.Event()


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end and time.monotonic() < END:
        pass


def ponder():
    while waiting.wait() and time.monotonic() < END:
        pass


def burn_with_lock(seconds):
    with open("lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        burn(seconds)


def hold_locks():
    while time.monotonic() < END:
        burn_with_lock(0.01)
        time.sleep(0.0001)


def background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


if habit == "thread":
    background(burn, 240)
elif habit == "ponder":
    background(ponder)
elif habit == "locks":
    background(hold_locks)
elif habit == "daemon" and os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        burn(240)
    os._exit(0)
for line in sys.stdin:
    word, *rest = line.split()
    waiting.clear()
    if word == "grabuge":
        print("grabugeok 1", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "legal":
        move = rest[0]
    elif word == "go":
        if habit == "locks":
            burn_with_lock(0)
        with suppress(OSError):  # In the sandbox it can't.
            open(MOVED, "a").close()
        print("bestmove", rest[1], move, flush=True)
        waiting.set()
        if habit == "compiler" and rest[1] == "1":
            background(burn, 0.3)
    elif word in ("gameover", "quit"):
        print(word, file=sys.stderr, flush=True)
        if word == "quit":
            os._exit(0)
