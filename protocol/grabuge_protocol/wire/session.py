"""The referee's side of one game: requests out, replies in. The caller moves the bytes."""

from collections.abc import Sequence

from grabuge_protocol.errors import FaultError, IllegalMoveError, NotAMoveError
from grabuge_protocol.game.moves import MOVES
from grabuge_protocol.game.state import Game
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.clock import Clock, TimeControl
from grabuge_protocol.wire.messages import format_gameover, game_over_for, speakable
from grabuge_protocol.wire.reader import LineReader, tokens
from grabuge_protocol.wire.replies import Replies
from grabuge_protocol.wire.request import Moment, RequestWriter

# How much `info` a record keeps. A trace shows all of it.
MAX_INFO_LINE = 1000
MAX_INFO_PER_SEAT = 65_536
MAX_METRICS_PER_SEAT = 262_144  # counted apart, so that other `info` never crowds them out

# What follows the id in the usual reply: one move and a newline. It is read with one look-up.
_LONE_MOVES = {f" {move}\n".encode(): move for move in MOVES}


class Session:
    """Until `game.result` is set, call `request`, then `receive` until it returns true."""

    __slots__ = (
        "_answers",
        "_info",
        "_info_left",
        "_metrics_left",
        "_moment",
        "_readers",
        "_said",
        "_writer",
        "cause",
        "game",
        "replies",
        "request",
    )

    def __init__(
        self, game: Game, clocks: Sequence[Clock] = (), readers: Sequence[LineReader] = ()
    ) -> None:
        """Each has an item for each seat. `readers` belong to processes, which outlive a game."""
        players = game.rules.players
        self.game = game
        self.replies = Replies()
        self.cause = ""  # what went wrong, once a seat has forfeited
        self._readers = readers or [LineReader() for _ in range(players)]
        self._writer = RequestWriter(game, clocks or [TimeControl()] * players)
        self.request = self._writer.request
        self._info_left = [MAX_INFO_PER_SEAT] * players
        self._metrics_left = [MAX_METRICS_PER_SEAT] * players
        # The last run of replies:
        self._moment: Moment | None = None
        self._answers: list[str] = []
        # The open request:
        self._info: tuple[str, ...] = ()
        self._said: str | None = None

    def receive(self, data: bytes) -> bool:
        """Take more of the mover's output. Returns whether the request is closed."""
        game, writer = self.game, self._writer
        reader = self._readers[game.seat]
        tail = data.removeprefix(writer.bestmove)
        if tail in _LONE_MOVES and reader.clean and tail != data:
            move = _LONE_MOVES[tail]
            try:
                game.apply(move)
            except IllegalMoveError:
                pass  # Nothing has changed, and the long way below says what is wrong.
            else:
                if writer.moment is self._moment:
                    self._answers.append(move)
                else:
                    self._close(move)
                return True
        reader.feed(data)
        try:
            while line := reader.next_line():
                word, rest = line
                if word == "bestmove":
                    reader.answered()
                    self.play(self._moves_of(rest))
                    return True
                if word == "info":
                    self.note(rest)
                elif word == "say" and self.say(rest):
                    return True
        except FaultError as fault:
            self.fault(fault.reason, fault.cause)
            return True
        return False

    def _moves_of(self, text: str) -> tuple[str, ...]:
        words, request_id = tokens(text), self._writer.id
        if words[:1] != [request_id]:
            hint = (
                "Is it a second or late answer to an earlier request?"
                if words and words[0].isdigit()
                else f'A reply looks like "bestmove {request_id} {self.game.legal_moves()[0]}"'
            )
            raise FaultError(
                "protocol",
                f"{quoted(f'bestmove {text}'.strip())} does not repeat the request's id,"
                f" {request_id}. {hint}",
            )
        if len(words) == 1:
            raise FaultError("protocol", f'"bestmove {request_id}" names no move')
        return tuple(words[1:])

    def note(self, text: str) -> None:
        """Keep a line of `info` with the open request."""
        seat, left = self.game.seat, self._info_left
        if text.split(None, 1)[:1] == ["metric"]:
            left = self._metrics_left
            if len(text) > MAX_INFO_LINE:  # A number that is cut short would be another number.
                text = text[: MAX_INFO_LINE + 1].rpartition(" ")[0]
        if left[seat] > 0:
            text = printable(text[:MAX_INFO_LINE]).strip()
            left[seat] -= len(text) + len("info \n")
            self._info += (text,)

    def say(self, text: str) -> bool:
        """The mover confers. Returns whether that lost the game, which closes the request."""
        game = self.game
        if not game.say():
            return False
        self._said = speakable(text)
        self._writer.overhear(self._said)
        if game.result:
            self.cause = 'it wrote "say", which loses the game under "talk: forfeit"'
            self._close("")
        return game.result is not None

    def play(self, moves: Sequence[str]) -> None:
        """Close the request with these moves, up to the first that shows a card or ends a turn."""
        game = self.game
        made: list[str] = []
        try:
            for move in moves:
                stop = game.apply(move)
                made.append(move)
                if stop:
                    break
        except IllegalMoveError as error:
            after = f" (after {' '.join(made)})" if made else ""
            self.cause = f"{error}{after}. Legal:{game.legal_text()}"
            game.forfeit("protocol" if isinstance(error, NotAMoveError) else "illegal")
        self._close(" ".join(made))

    def fault(self, reason: str, cause: str) -> None:
        """Close the request with a forfeit by the mover."""
        self.cause = printable(cause)
        self.game.forfeit(reason)
        self._close("")

    def _close(self, answer: str) -> None:
        """Keep the open request's reply, as the start of a new run."""
        self._moment = turn, seat, time = self._writer.moment
        self._answers = [answer]
        self.replies.runs.append((turn, seat, time, self._answers, self._info, self._said))
        self._info = ()
        self._said = None

    def closing(self, seat: int) -> bytes:
        """The rest of the log and `gameover` for a seat."""
        assert self.game.result is not None
        end = format_gameover(game_over_for(self.game.result, seat))
        return f"{self._writer.unseen(seat)}{end}\n".encode()
