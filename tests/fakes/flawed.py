"""A bot with the one flaw that its argument names, for `grabuge check` to find."""

import os
import sys
import time

FLAW = sys.argv[1]
GREETINGS = {
    "version": "grabugeok 2",
    "bad-option": "option name Search Depth type spin default 3\ngrabugeok",
    "bad-default": "option name Depth type spin default 0 min 1 max 9\ngrabugeok",
    "setoption": "option name Depth type spin default 3 min 1 max 9\ngrabugeok",
}
KNOWN = "grabuge setoption newgame isready heard seen position legal go gameover quit"


def write(text):
    if FLAW != "unflushed":
        os.write(1, f"{text}\n".encode())


def die_if(flaw, condition=True):
    if flaw == FLAW and condition:
        raise RuntimeError(f"the flaw {flaw}")


def choose(position, legal, seat, games):
    piles = [table.split("/") for table in position["tables"].split(",")]
    die_if("four-seats", len(piles) > 4)
    die_if(FLAW, FLAW.startswith("only-") and f"only-{len(piles)}" != FLAW)
    die_if("penalty", position["phase"] == "penalty")
    die_if("stock", position["stock"] == "0")
    die_if("hand", position["hand"] == "-")
    die_if("short-buffer", any(len(pile) > 64 for table in piles for pile in table))
    if FLAW == "illegal":
        return "t1a"
    if FLAW == "first-seat" and legal[0][0] == "t":
        return f"t{int(legal[0][1]) // 2 * 2 + int(seat) % 2}{legal[0][2]}"
    if FLAW == "unseeded":
        return legal[int.from_bytes(os.urandom(2)) % len(legal)]
    return legal[-1] if FLAW == "remembers" and games > 1 else legal[0]


def main():
    games, seat = 0, None
    for line in sys.stdin:
        word, *rest = line.split()
        values = dict(zip(rest[::2], rest[1::2], strict=False))
        die_if("strict", word not in KNOWN.split())
        die_if("setoption", word == "setoption")
        die_if("gather", word == "seen" and "gather" in line)
        die_if("one-discard", values.get("discard") == "one")
        die_if("one-game", word == "gameover")
        if word == "grabuge":
            die_if("start")
            write(GREETINGS.get(FLAW, "grabugeok"))
        elif word == "newgame":
            games, seat = games + 1, seat or values["seat"]
        elif word == "isready" and FLAW != "unready":
            write("readyok")
        elif word == "position":
            position = values
        elif word == "legal":
            legal = rest
        elif word == "go":
            die_if("zero-time", values["time"] == "0")
            if FLAW == "ignores-clock" and values["time"] == "0":
                time.sleep(1.1)
            move = choose(position, legal, seat, games)
            number = {"positional": f"{rest[1]} ", "no-id": ""}.get(FLAW, f"{values['id']} ")
            if FLAW != "hangs":
                write(f"bestmove {number}{move}\n" * (2 if FLAW == "twice" else 1))
        elif word == "quit" and FLAW != "stays":
            return
    die_if("eof-error")
    if FLAW == "lingers":
        time.sleep(60)


main()
