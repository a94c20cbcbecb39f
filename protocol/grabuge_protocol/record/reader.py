"""Reading a record's text. Each line is checked against the rules as it is read."""

import re

from grabuge_protocol.errors import GrabugeError, RecordError
from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Game
from grabuge_protocol.record.model import Record, Seat
from grabuge_protocol.record.replies import Replies, Reply
from grabuge_protocol.record.writer import FORMAT_VERSION, MAGIC, format_result
from grabuge_protocol.text import decode_file, printable, quoted
from grabuge_protocol.wire.clock import TimeControl
from grabuge_protocol.wire.messages import FAULTS, pairs, parse_rules, speakable

MAX_RECORD_BYTES = 64 << 20
MAX_RECORD_LINE = 1_000_000

# What lies between two lines that count. One match skips any number of blanks and comments.
_FILLER = re.compile(r"\s*+(?:#.*+\s*+)*+")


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
    _read_version(lines)
    ids = lines.expect("game")
    game_id, deal, seed = printable(ids["id"]), printable(ids["deal"]), _number(ids["seed"])
    lines.advance()
    rules = parse_rules(lines.expect("rules"))
    game = Game(rules, seed)
    lines.advance()
    times = lines.expect("clock")
    clock = TimeControl(_number(times["time"]), _number(times["inc"]))
    lines.advance()
    seats = _read_seats(lines, rules)
    replies = _read_turns(lines, game)
    cause = ""
    if lines.word == "cause":
        cause = lines.rest
        lines.advance()
    _read_result(lines, game, replies)
    assert game.result is not None
    return Record(game_id, deal, rules, clock, seed, seats, Replies(replies), game.result, cause)


def _read_version(lines: _Lines) -> None:
    if lines.word != MAGIC:
        raise GrabugeError(f'not a game record, which starts with "{MAGIC} {FORMAT_VERSION}"')
    if _number(lines.rest) != FORMAT_VERSION:
        raise GrabugeError(
            f"this record has format {lines.rest}, and this release reads format"
            f" {FORMAT_VERSION}: upgrade grabuge"
        )
    lines.advance()


def _read_seats(lines: _Lines, rules: Rules) -> tuple[Seat, ...]:
    seats = []
    for number in range(rules.players):
        lines.expect("seat")
        seat, seed_key, seed, name_key, name = lines.rest.split(None, 4)
        if (seat, seed_key, name_key) != (str(number), "seed", "name"):
            raise GrabugeError(f'expected "seat {number} seed NUMBER name NAME"')
        player = Seat(name, _number(seed))
        lines.advance()
        options = []
        while lines.word == "option":
            option, *value = lines.rest.split(None, 1)
            options.append((option, "".join(value)))
            lines.advance()
        seats.append(player._replace(options=tuple(options)))
    return tuple(seats)


def _read_turns(lines: _Lines, game: Game) -> list[Reply]:
    replies: list[Reply] = []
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
    return replies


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
