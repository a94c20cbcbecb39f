"""Reading a record's text. Each line is checked against the rules as it is read."""

import re
from collections.abc import Sequence

from grabuge_protocol.errors import GrabugeError, RecordError
from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Game, Result
from grabuge_protocol.record.model import Record, Seat
from grabuge_protocol.record.writer import FORMAT_VERSION, MAGIC, format_result
from grabuge_protocol.text import decode_file, printable, quoted
from grabuge_protocol.wire.clock import Clock, TimeControl, TurnTime
from grabuge_protocol.wire.messages import FAULTS, pairs, parse_rules, speakable
from grabuge_protocol.wire.replies import Replies, Reply

MAX_RECORD_BYTES = 64 << 20
MAX_RECORD_LINE = 1_000_000

# What lies between two lines that count. One match skips any number of blanks and comments.
_FILLER = re.compile(r"\s*+(?:#.*+\s*+)*+")
_TURNS_START = re.compile(r"\n(?:info|say|turn)\b")
_RUN = re.compile(r"@(\d+) ?((?:[^@]*+@\1\b)*+[^@]*+)")  # requests in a row with one time


def read_record(text: str | bytes, source: str = "record") -> Record:
    """Read a record's text. Raises GrabugeError, naming `source` and the first bad line."""
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    if len(data) > MAX_RECORD_BYTES:
        raise RecordError(f"{source}: over {MAX_RECORD_BYTES >> 20} MiB, the limit for a record")
    try:
        lines = _Lines(decode_file(data))
    except GrabugeError as error:
        raise RecordError(f"{source}: {error}") from None
    try:
        lines.advance()
        return _read(lines)
    except GrabugeError as error:
        raise RecordError(f"{source}:{lines.number}: {error}") from None
    except (KeyError, ValueError):
        raise RecordError(f"{source}:{lines.number}: can't read {quoted(lines.line)}") from None


def read_stored_record(data: bytes, source: str = "record") -> Record:
    """`read_record` for a text that `format_record` wrote: far faster, since it replays nothing."""
    try:
        text = data.decode()
        start = next(_TURNS_START.finditer(text)).start()
        lines = _Lines(text[:start])
        lines.advance()
        header = _read_header(lines)
        replies, info, say, cause, spent = Replies(), list[str](), None, "", {}
        *body, last, _ = text[start + 1 :].split("\n")
        for line in body:
            word, _, rest = line.partition(" ")
            if word == "turn":
                turn, _, seat, rest = rest.split(" ", 3)
                for time, run in _RUN.findall(rest):
                    answers = [*map(str.strip, run.split(f"@{time}"))]
                    replies.runs.append((int(turn), int(seat), int(time), answers, (*info,), say))
                    info, say = [], None
            elif word == "info":
                info.append(rest)
            elif word == "say":
                say = rest
            elif word == "spent":
                spent[replies.runs[-1][0]] = int(rest)
            else:
                cause = rest
        return Record(*header, replies, _stored_result(pairs(last)), cause, spent)
    except (GrabugeError, LookupError, StopIteration, ValueError):
        return read_record(data, source)  # It names what is wrong.


def _stored_result(values: dict[str, str]) -> Result:
    winner, offender = (
        None if values[x] == "-" else int(values[x]) for x in ("winner", "offender")
    )
    even, odd = map(int, values["magazines"].split(","))
    return Result(winner, values["reason"], offender, (even, odd), int(values["turns"]))


class _Lines:
    """A cursor over the lines that aren't blank or comments."""

    def __init__(self, text: str) -> None:
        self._text = text + "\n"
        self._start = self._end = 0
        self.line = self.word = self.rest = ""

    @property
    def number(self) -> int:
        return self._text.count("\n", 0, self._start) + 1

    def advance(self) -> None:
        self.line = self.word = self.rest = ""
        filler = _FILLER.match(self._text, self._end)
        assert filler is not None
        end = self._text.find("\n", filler.end())
        if end < 0:
            return
        self._start, self._end = filler.end(), end
        if end - self._start > MAX_RECORD_LINE:
            raise GrabugeError(f"over {MAX_RECORD_LINE:,} characters, the limit for a line")
        self.line = self._text[self._start : end].rstrip()
        self.word, *rest = self.line.split(None, 1)
        self.rest = printable("".join(rest))

    def expect(self, word: str) -> dict[str, str]:
        """The pairs of the current line, which must start with `word`."""
        if not self.word:
            raise GrabugeError(f'the record is cut short: a "{word}" line should follow')
        if self.word != word:
            raise GrabugeError(f'expected a "{word}" line, not {quoted(self.line)}')
        return pairs(self.line)


def _read(lines: _Lines) -> Record:
    _, _, rules, clocks, seed, _ = header = _read_header(lines)
    game = Game(rules, seed)
    replies, spent = _read_turns(lines, game, clocks)
    cause = ""
    if lines.word == "cause":
        cause = lines.rest
        lines.advance()
    _read_result(lines, game, replies)
    assert game.result is not None
    return Record(*header, Replies(replies), game.result, cause, spent)


def _read_header(lines: _Lines) -> tuple[str, str, Rules, tuple[Clock, ...], int, tuple[Seat, ...]]:
    """The fields of a Record that come before its replies."""
    version = _read_version(lines)
    ids = lines.expect("game")
    game_id, deal, seed = printable(ids["id"]), printable(ids["deal"]), _number(ids["seed"])
    lines.advance()
    rules = parse_rules(lines.expect("rules"))
    rules.check()
    lines.advance()
    common = _read_clock(lines, version) if version == 1 else None
    seats, clocks = zip(*(_read_seat(lines, n, common) for n in range(rules.players)), strict=True)
    return game_id, deal, rules, clocks, seed, seats


def _read_version(lines: _Lines) -> int:
    if lines.word != MAGIC:
        raise GrabugeError(f'not a game record, which starts with "{MAGIC} 1" or a later format')
    if not 1 <= (version := _number(lines.rest)) <= FORMAT_VERSION:
        raise GrabugeError(
            f"this record has format {lines.rest}, and this release reads formats 1 to"
            f" {FORMAT_VERSION}: upgrade grabuge"
        )
    lines.advance()
    return version


def _read_clock(lines: _Lines, version: int) -> Clock:
    times = lines.expect("clock")
    kind = TurnTime if version > 1 and "turntime" in times else TimeControl
    clock = kind._make(_number(times[key]) for key in kind._fields)
    lines.advance()
    return clock


def _read_seat(lines: _Lines, number: int, common: Clock | None) -> tuple[Seat, Clock]:
    """In format 1 the seats have a `common` clock, and in format 2 each has a line for its own."""
    lines.expect("seat")
    seat, seed_key, seed, name_key, name = lines.rest.split(None, 4)
    if (seat, seed_key, name_key) != (str(number), "seed", "name"):
        raise GrabugeError(f'expected "seat {number} seed NUMBER name NAME"')
    player = Seat(name, _number(seed))
    lines.advance()
    clock, options = common or _read_clock(lines, 2), []
    while lines.word == "option":
        option, *value = lines.rest.split(None, 1)
        options.append((option, "".join(value)))
        lines.advance()
    return player._replace(options=tuple(options)), clock


def _read_turns(
    lines: _Lines, game: Game, clocks: Sequence[Clock]
) -> tuple[list[Reply], dict[int, int]]:
    replies: list[Reply] = []
    spent = {}
    while lines.word in ("info", "say", "turn"):
        if game.result or (replies and not replies[-1].moves):
            raise GrabugeError("the game is over before this line")
        info, say = [], None
        while lines.word == "info":
            info.append(lines.rest)
            lines.advance()
        if lines.word == "say":
            if not game.say():
                raise GrabugeError('only the first "say" of a turn is recorded')
            say = speakable(lines.rest)
            lines.advance()
        lines.expect("turn")
        first, *others = _read_turn(lines.rest, game)
        replies += [first._replace(info=tuple(info), say=say), *others]
        lines.advance()
        if lines.word == "spent" and isinstance(clocks[first.seat], TurnTime):
            spent[first.turn] = _number(lines.rest)
            lines.advance()
    return replies, spent


def _read_turn(text: str, game: Game) -> list[Reply]:
    turn, seat = game.turn, game.seat
    head, *requests = text.split("@")
    if head.split() != [str(turn), "seat", str(seat)] or not requests:
        raise GrabugeError(f'expected "turn {turn} seat {seat}", then "@TIME" and moves')
    replies: list[Reply] = []
    for request in requests:
        if replies and (game.turn != turn or game.result or not replies[-1].moves):
            raise GrabugeError(f"turn {turn} is over before {quoted('@' + request.strip())}")
        time, *moves = request.split()
        for index, move in enumerate(moves, 1):
            if game.apply(move) and index < len(moves):
                raise GrabugeError(f'a reply stops after this "{move}", but the record goes on')
        replies.append(Reply(turn, seat, _number(time), tuple(moves)))
    return replies


def _read_result(lines: _Lines, game: Game, replies: list[Reply]) -> None:
    reason = lines.expect("result")["reason"]
    if not game.result:
        asked = replies and replies[-1].turn == game.turn
        if not asked or reason not in FAULTS or reason == "talk":
            raise GrabugeError(f"the game isn't over: seat {game.seat} is to move")
        game.forfeit(reason)
    assert game.result is not None
    if lines.line.split() != format_result(game.result).split():
        raise GrabugeError(f'the moves give another result: "{format_result(game.result)}"')
    lines.advance()
    if lines.word:
        raise GrabugeError("a record holds one game, and nothing follows its result")


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise GrabugeError(f"{quoted(text)} is not a whole number")
    return int(text)
