"""A bot that plays the first legal move, and misbehaves as its arguments say.

    python -I -S scripted.py 'go#2:log=goodbye' 'go#2:exit=3'

Each argument is `EVENT[CONDITION]:ACTION[=TEXT]`. An EVENT is `start`, `replied`, `eof`, or the
first word of a line from the referee, and its actions come before the bot's usual answer. A
CONDITION is `#N` (the Nth such event in this process), `%N` (in games whose bot seed N divides) or
`?FILE` (while that file exists). An ACTION is a function below. TEXT takes Python's escapes, and
`{id}` and `{move}` stand for the open request's id and its first legal move. Paths start from the
folder GRABUGE_TEST_SIGNALS, if that is set, so that a test sees what is written there.

It imports only what the interpreter has loaded anyway, because tests start it hundreds of times.
"""

import os
import sys
import time

LIFETIME = 240  # seconds, so that nothing outlives a failed test for long


class SkipError(Exception):
    pass


def write(text, stream=1):
    while text:
        text = text[os.write(stream, text) :]


def out(text):
    write(text + b"\n")


def log(text):
    write(text + b"\n", 2)


def echo(_):
    log(line.rstrip(b"\r\n"))


def skip(_):
    """Leave out the usual answer."""
    raise SkipError


def sleep(seconds):
    time.sleep(float(seconds))


def hang(_):
    time.sleep(LIFETIME)
    os._exit(0)


def wait(path):
    """Go on once the file exists."""
    for _ in range(LIFETIME * 100):
        if os.path.exists(path):
            return
        time.sleep(0.01)


def touch(path):
    open(path, "a").close()


def remove(path):
    os.remove(path)


def count(path):
    """Add this process's id to a file."""
    with open(path, "a") as file:
        print(os.getpid(), file=file)


def stall(path):
    """Unless the file exists, by default `free`, write this process's id to `hung`, and hang."""
    if not os.path.exists(path or "free"):
        count("hung")
        hang(b"")


def exit(status):
    os._exit(int(status or 0))


def kill(number):
    os.kill(os.getpid(), int(number))


def close(stream):
    os.close(int(stream))


def trickle(text):
    for _ in range(LIFETIME * 100):
        write(text)
        time.sleep(0.01)


def flood(text, stream=1):
    end = time.monotonic() + LIFETIME
    while time.monotonic() < end:
        write(text * (65536 // len(text)), stream)


def banner(size):
    """Write about this many bytes of idle lines."""
    write((b"." * 99 + b"\n") * (int(size) // 100))


def spam(size):
    """Write this many bytes to standard error."""
    write(b"." * int(size) + b"\n", 2)


def burn(seconds):
    """Use this much CPU time."""
    end = time.process_time() + float(seconds or LIFETIME)
    while time.process_time() < end:
        pass


def flood_log(text):
    flood(text, 2)


def stubborn(_):
    import _signal

    for number in (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT):
        _signal.signal(number, _signal.SIG_IGN)


def descriptors(_):
    """Log which descriptors are open."""
    found = [number for number in range(256) if os.path.exists(f"/dev/fd/{number}")]
    log(f"descriptors {found}".encode())


def child(action):
    """Fork one process, which keeps the bot's pipes and does `action`."""
    if os.fork() == 0:
        act(action or b"hang")
        os._exit(0)


def reap(_):
    os.wait()


def daemon(_):
    """Leave one stubborn grandchild, in a session of its own and with no living parent."""
    if pid := os.fork():
        os.waitpid(pid, 0)
        return
    os.setsid()
    stubborn(b"")
    child(b"")
    os._exit(0)


def act(action):
    name, _, text = action.partition(b"=")
    text = text.replace(b"{id}", request).replace(b"{move}", move)
    globals()[name.decode()](text.decode("unicode_escape").encode("latin-1"))


def holds(condition, event):
    kind, value = condition[:1], condition[1:]
    if kind == b"#":
        return counts[event] == int(value)
    if kind == b"%":
        return seed % int(value) == 0
    return not kind or os.path.exists(value)


def happen(event):
    """Do what the arguments say for an event. Returns whether to answer as usual."""
    counts[event] = counts.get(event, 0) + 1
    try:
        for trigger, _, action in rules:
            condition = trigger.removeprefix(event)
            named = trigger.startswith(event) and not condition[:1].isalpha()
            if named and holds(condition, event):
                act(action)
    except SkipError:
        return False
    return True


os.chdir(os.environ.get("GRABUGE_TEST_SIGNALS", "."))
rules = [os.fsencode(argument).partition(b":") for argument in sys.argv[1:]]
counts, seed, request, move, line = {}, 1, b"", b"", b""
happen(b"start")
for line in sys.stdin.buffer:
    word, *rest = line.split()
    if word == b"newgame":
        seed = int(rest[rest.index(b"seed") + 1])
    elif word == b"legal":
        move = rest[0]
    elif word == b"go":
        request = rest[1]
    if not happen(word):
        continue
    if word == b"grabuge":
        out(b"grabugeok 1")
    elif word == b"isready":
        out(b"readyok")
    elif word == b"go":
        out(b"bestmove %s %s" % (request, move))
        happen(b"replied")
    elif word == b"quit":
        break
else:
    happen(b"eof")
