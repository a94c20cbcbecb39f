"""The lines of a request.

Writing them is the largest part of the referee's work, so the writer keeps the `position` line in
pieces and follows the public log to learn which to redo. Of hidden cards it reads only the mover's
hand, the tops of the magazines, and how many there are.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, count

from grabuge_protocol.game.cards import HAND_SIZE
from grabuge_protocol.game.moves import MOVES
from grabuge_protocol.game.state import Game
from grabuge_protocol.wire.clock import Clock, TurnTime

# A request's turn, seat and time. Requests in a row that agree in these share one object.
Moment = tuple[int, int, int]

_NUMBERS = tuple(map(str, range(209)))  # Up to all the cards: a look-up is faster than `str`.

# What an event changes, where that is not the table pile with that index.
_NOTHING, _MAGAZINES, _TABLES = -1, -2, -3

_EVENTS: dict[str, tuple[int, str]] = {}  # those met so far, each with what `_study` gives


def _study(event: str) -> tuple[int, str]:
    """The piece that an event changes, and the `seen` line of that event alone."""
    seat, _, what = event.partition(":")
    if what[0] in "mp":
        effect = _MAGAZINES
    elif what[:3] in MOVES and what[0] in "dt":
        kind, _, owner, pile = MOVES[what[:3]]
        effect = 4 * (int(seat) if kind == "d" else owner) + pile
    else:
        effect = _TABLES if what == "gather" else _NOTHING
    _EVENTS[event] = effect, _seen_line([event])
    return _EVENTS[event]


def _seen_line(events: list[str]) -> str:
    return f"seen {' '.join(events)}\n" if events else ""


@lru_cache(maxsize=4096)
def _hands_texts(sizes: str, seat: int) -> tuple[str, ...]:
    """The text of `hands`, for each size of the mover's. `sizes` has a digit for each seat."""
    return tuple(
        " hands " + ",".join(f"{sizes[:seat]}{size}{sizes[seat + 1 :]}")
        for size in range(HAND_SIZE + 1)
    )


@cache
def _stock_texts(idle: int) -> tuple[str, ...]:
    """The end of the `position` line, for each size of the stock."""
    return tuple(f" stock {size} idle {idle}\nlegal" for size in _NUMBERS)


def _request_id(number: int) -> tuple[str, bytes]:
    """How a `go` line begins, and how its reply does."""
    return f"\ngo id {number}", b"bestmove %d" % number


_FIRST_IDS = tuple(map(_request_id, range(1, 400)))


class RequestWriter:
    """Writes the requests of one game, and remembers what each seat has been told."""

    __slots__ = (
        "_cells",
        "_game",
        "_go_ends",
        "_hands",
        "_head",
        "_heard",
        "_ids",
        "_magazines",
        "_read",
        "_seat",
        "_seats_ids",
        "_seen",
        "_stock",
        "_tables",
        "_time",
        "_time_text",
        "_turn",
        "bestmove",
        "moment",
    )

    def __init__(self, game: Game, clocks: Sequence[Clock]) -> None:
        players = len(game.hands)
        self._game = game
        self._go_ends = [
            f" inc 0 turntime {x.turntime}\n" if isinstance(x, TurnTime) else f" inc {x.inc}\n"
            for x in clocks
        ]
        self._read = 0  # how much of the log the pieces have followed, and `_seat` has been sent
        self._seen = [0] * players  # how much of it each other seat has been sent
        self._heard = [""] * players
        self._seats_ids = [
            chain(_FIRST_IDS, map(_request_id, count(len(_FIRST_IDS) + 1))) for _ in game.hands
        ]
        # The open request:
        self.moment: Moment = (0, game.seat, -1)
        self._turn, self._seat, self._time = self.moment
        _, self.bestmove = _request_id(0)
        self._write_magazines()
        self._write_tables()

    @property
    def id(self) -> str:
        """The id of the open request."""
        return self.bestmove.split()[1].decode()

    def request(self, time: int) -> bytes:
        """Open a request to the mover, who has `time` milliseconds, and give its lines."""
        game = self._game
        log, read = game.log, self._read
        if len(log) == read + 1 and game.turn == self._turn:  # Most often, one move is new.
            self._read = read + 1
            try:
                effect, news = _EVENTS[log[read]]
            except KeyError:
                effect, news = _study(log[read])
            if effect != _NOTHING:
                self._redo(effect)
        else:
            news = self._catch_up()
        if time != self._time:
            self._time, self._time_text = time, f" time {time}{self._go_ends[self._seat]}"
            self.moment = self._turn, self._seat, time
        go, self.bestmove = next(self._ids)
        hand = game.hands[self._seat]
        return (
            f"{news}{self._head}{game.phase} hand {hand or '-'} centre {game.centre or '-'}"
            f"{self._magazines}{self._tables}{self._hands[len(hand)]}{self._stock[len(game.stock)]}"
            f"{game.legal_text()}{go}{self._time_text}"
        ).encode()

    def _catch_up(self) -> str:
        """Follow any number of events, and give the lines that tell the mover of them."""
        game = self._game
        for event in game.log[self._read :]:
            effect, _ = _EVENTS.get(event) or _study(event)
            if effect != _NOTHING:
                self._redo(effect)
        seat = game.seat
        news = self._heard[seat] + self.unseen(seat)
        self._heard[seat] = ""
        self._seen[self._seat] = self._read
        self._read = len(game.log)
        if game.turn != self._turn:
            self._write_turn()
        return news

    def unseen(self, seat: int) -> str:
        """The `seen` line that would bring a seat up to date, or "" if it is."""
        return _seen_line(self._game.log[self._read if seat == self._seat else self._seen[seat] :])

    def overhear(self, text: str) -> None:
        """Pass the mover's words to every other seat, with its next request."""
        speaker = self._game.seat
        line = f"heard {speaker} {text}".rstrip() + "\n"
        for seat in range(len(self._heard)):
            if seat != speaker:
                self._heard[seat] += line

    def _redo(self, effect: int) -> None:
        if effect >= 0:
            self._cells[2 * effect] = self._game.piles[effect] or "-"
            self._tables = "".join(self._cells)
        elif effect == _MAGAZINES:
            self._write_magazines()
        else:
            self._write_tables()

    def _write_turn(self) -> None:
        """The pieces that hold for a whole turn, during which no other seat's hand changes."""
        game = self._game
        self._seat = seat = game.seat
        self._turn, self._time = game.turn, -1
        self._ids = self._seats_ids[seat]
        self._head = f"position seat {_NUMBERS[seat]} turn {game.turn} phase "
        sizes = ""
        for hand in game.hands:
            sizes += _NUMBERS[len(hand)]
        self._hands = _hands_texts(sizes, seat)
        self._stock = _stock_texts(game.idle)

    def _write_magazines(self) -> None:
        even, odd = self._game.magazines
        self._magazines = (
            f" magazines {even[:1] or '-'}:{_NUMBERS[len(even)]},"
            f"{odd[:1] or '-'}:{_NUMBERS[len(odd)]} tables "
        )

    def _write_tables(self) -> None:
        """The cells are the piles, each followed by its separator."""
        piles = self._game.piles
        self._cells = [*"-/-/-/-,"] * (len(piles) // 4)
        self._cells[::2] = [pile or "-" for pile in piles]
        del self._cells[-1]
        self._tables = "".join(self._cells)
