"""The bot's side of the protocol, on standard input and output."""

import os
import sys

from grabuge_bots.kit.bot import Bot, Choose, as_bot, reply_text
from grabuge_bots.kit.request import Memory, Request
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.messages import (
    MAX_LINE,
    MAX_OUTPUT,
    VERSION,
    pairs,
    parse_gameover,
    parse_newgame,
    speakable,
)
from grabuge_protocol.wire.options import format_option, parse_value

# In characters, of up to four bytes each: no amount of `info` can pass the wire's limits.
_MAX_TEXT = MAX_LINE // 4 - len("option ")
_MAX_INFO = MAX_OUTPUT // 8


def serve(bot: Bot | type[Bot] | Choose) -> None:
    """Play until `quit` or the end of the input.

    Meanwhile the process's standard output goes to standard error and its standard input is
    empty, so that no `print`, C library or child process can get in the protocol's way.
    """
    stdout = sys.stdout
    with open(os.devnull, "r+b", buffering=0) as nothing:
        source, sink = os.dup(0), os.dup(1)
        os.dup2(nothing.fileno(), 0)
        os.dup2(2 if sys.stderr else nothing.fileno(), 1)
    try:
        stdout.flush()  # What was printed earlier, and is still buffered, goes to the log.
        sys.stdout = sys.stderr
        _Conversation(as_bot(bot), sink).follow(source)
    except _HungUpError:
        pass
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        stdout.flush()
        sys.stdout = stdout
        for saved, descriptor in ((source, 0), (sink, 1)):
            os.dup2(saved, descriptor)
            os.close(saved)


class _HungUpError(Exception):
    """The referee said `quit`, or no longer reads."""


class _Conversation:
    """One process's talk with the referee."""

    def __init__(self, bot: Bot, sink: int) -> None:
        self._bot = bot
        self._sink = sink
        self._options = {option.name: option.default for option in bot.options}
        self._memory = Memory(Rules(), 0, self._options, [])
        self._heard: tuple[tuple[int, str], ...] = ()

    def follow(self, source: int) -> None:
        """Answer each line. A request's four are handled in place: one read, and one write."""
        choose, memory = self._bot.choose, self._memory
        position = legal = ""
        unfinished = b""
        while True:
            data = os.read(source, 65_536)
            if not data and not unfinished:
                return
            lines, _, unfinished = (unfinished + (data or b"\n")).rpartition(b"\n")
            for line in lines.decode("utf-8", "replace").split("\n"):
                word, _, rest = line.partition(" ")
                if word == "seen":
                    if ":p" in rest:
                        memory.remember_magazines()
                    memory.log += rest.split()
                elif word == "position":
                    position = line
                elif word == "legal":
                    legal = rest
                elif word == "go":
                    words = rest.split(None, 2)
                    if len(words) < 2 or words[0] != "id" or not (position and legal):
                        words = ["id", _find_id(line, position, legal)]
                    try:
                        moves = choose(Request(memory, position, legal.split(), line, self._heard))
                        if not isinstance(moves, str):
                            moves = reply_text(moves)
                    except BaseException:
                        self._send(_take_notes(memory))  # They may tell why it failed.
                        raise
                    self._heard = ()
                    reply = f"bestmove {words[1]} {moves}\n"
                    self._send(_take_notes(memory) + reply if memory.notes else reply)
                else:
                    self._answer(line.lstrip("\ufeff").strip())
                    memory = self._memory

    def _answer(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if word == "grabuge":
            self._introduce()
        elif word == "setoption":
            self._set_option(rest)
        elif word == "newgame":
            try:
                start = parse_newgame(line)
            except GrabugeError as error:
                sys.exit(f"Error: {error}")
            self._memory, self._heard = Memory(start.rules, start.seed, self._options, []), ()
            self._bot._load_options(self._options)
            self._bot.new_game(start)
        elif word == "isready":
            self._send("readyok\n")
        elif word == "heard":
            seat, _, text = rest.partition(" ")
            if seat.isdecimal():
                self._heard += ((int(seat), text),)
        elif word == "gameover":
            try:
                end = parse_gameover(line)
            except GrabugeError as error:
                sys.exit(f"Error: {error}")
            self._bot.game_over(end)
        elif word == "quit":
            raise _HungUpError

    def _introduce(self) -> None:
        bot = self._bot
        about = (("name", bot.name), ("author", bot.author))
        lines = [f"id {key} {value}" for key, value in about if value]
        lines += [*map(format_option, bot.options), f"grabugeok {VERSION}"]
        # The first line ending closes any half line that was written before `serve` began.
        self._send("\n" + "".join(f"{printable(line)[:_MAX_TEXT]}\n" for line in lines))

    def _set_option(self, text: str) -> None:
        _, name, _, value = (*text.split(None, 3), "", "", "", "")[:4]
        for option in self._bot.options:
            if option.name == name:
                try:
                    self._options[name] = parse_value(option, value)
                except GrabugeError as error:
                    print(f"Ignored: {error}", file=sys.stderr)

    def _send(self, text: str) -> None:
        data = text.encode("utf-8", "replace")
        try:
            while data:
                data = data[os.write(self._sink, data) :]
        except (BrokenPipeError, ConnectionResetError):
            raise _HungUpError from None


def _find_id(go: str, position: str, legal: str) -> str:
    """The id of a `go` line in any order of keys. Exits if the request isn't whole."""
    request_id = pairs(go).get("id")
    if not (position and legal and request_id):
        sys.exit(f'Error: {quoted(go)} needs an id, and "position" and "legal" lines before it')
    return request_id


def _take_notes(memory: Memory) -> str:
    """The open request's `info` and `say` lines. Each line of a text gets its own `info`."""
    lines, room, spoke = [], _MAX_INFO, False
    for word, text in memory.notes:
        if word == "info":
            for part in text.splitlines() or ("",):
                if room > 0:
                    lines.append(f"info {part[:_MAX_TEXT]}\n")
                    room -= len(lines[-1])
        elif not spoke:  # Only a turn's first `say` is heard.
            spoke = True
            lines.append(f"say {speakable(' '.join(text.splitlines()))}\n")
    memory.notes.clear()
    return "".join(lines)
