"""The lines of a request.

Writing them is the largest part of the referee's work, so the writer keeps the `position` line in
pieces and follows the public log to learn which to redo. Of hidden cards it reads only the mover's
hand, the tops of the magazines, and how many there are.
"""

from functools import lru_cache
from itertools import chain, count

from grabuge_protocol.game.moves import MOVES
from grabuge_protocol.game.state import Game

_NUMBERS = tuple(map(str, range(209)))  # Up to all the cards: a look-up is faster than `str`.

# What an event changes, where that is not the table pile with that index.
_NOTHING, _MAGAZINES, _TABLES = -1, -2, -3


class _Effects(dict[str, int]):
    """The piece that each event changes, worked out when the event is first seen."""

    def __missing__(self, event: str) -> int:
        seat, _, what = event.partition(":")
        if what[0] in "mp":
            effect = _MAGAZINES
        elif what[:3] in MOVES and what[0] in "dt":
            kind, _, owner, pile = MOVES[what[:3]]
            effect = 4 * (int(seat) if kind == "d" else owner) + pile
        else:
            effect = _TABLES if what == "gather" else _NOTHING
        self[event] = effect
        return effect


_EFFECTS = _Effects()


@lru_cache(maxsize=4096)
def _other_hands(seat: int, *sizes: int) -> tuple[str, str]:
    """The text before and after the size of the mover's hand."""
    before = "".join(f"{size}," for size in sizes[:seat])
    after = "".join(f",{size}" for size in sizes[seat + 1 :])
    return f" hands {before}", f"{after} stock "


def _request_id(number: int) -> tuple[str, bytes]:
    """An id, and how a reply to it begins."""
    return str(number), b"bestmove %d" % number


_FIRST_IDS = tuple(map(_request_id, range(1, 400)))


class RequestWriter:
    """Writes the requests of one game, and remembers what each seat has been told."""

    __slots__ = (
        "_after_hand",
        "_before_hand",
        "_cells",
        "_game",
        "_head",
        "_heard",
        "_idle",
        "_ids",
        "_inc",
        "_magazines",
        "_read",
        "_seats_ids",
        "_seen",
        "_tables",
        "_time_text",
        "_turn",
        "bestmove",
        "id",
        "time",
    )

    def __init__(self, game: Game, inc: int) -> None:
        players = len(game.hands)
        self._game = game
        self._inc = f" inc {inc}\n"
        self._seen = [0] * players  # how much of the log each seat has been sent
        self._heard = [""] * players
        self._read = len(game.log)  # how much of the log the pieces have followed
        self._turn = 0
        self._seats_ids = [
            chain(_FIRST_IDS, map(_request_id, count(len(_FIRST_IDS) + 1))) for _ in game.hands
        ]
        # The open request:
        self.id, self.bestmove = _request_id(0)
        self.time = -1
        self._write_magazines()
        self._write_tables()

    def request(self, time: int) -> bytes:
        """Open a request to the mover, who has `time` milliseconds, and give its lines."""
        game = self._game
        seat, log = game.seat, game.log
        events = log[self._read :]
        for event in events:
            effect = _EFFECTS[event]
            if effect >= 0:
                self._cells[2 * effect] = game.piles[effect] or "-"
                self._tables = "".join(self._cells)
            elif effect == _MAGAZINES:
                self._write_magazines()
            elif effect == _TABLES:
                self._write_tables()
        if game.turn != self._turn:
            self._write_turn()
            news = self._heard[seat] + self.unseen(seat)
            self._heard[seat] = ""
        else:
            news = f"seen {' '.join(events)}\n" if events else ""
        self._read = self._seen[seat] = len(log)
        if time != self.time:
            self.time, self._time_text = time, f" time {time}{self._inc}"
        self.id, self.bestmove = next(self._ids)
        hand = game.hands[seat]
        return (
            f"{news}{self._head}{game.phase} hand {hand or '-'} centre {game.centre or '-'}"
            f"{self._magazines}{self._tables}{self._before_hand}{_NUMBERS[len(hand)]}"
            f"{self._after_hand}{_NUMBERS[len(game.stock)]}{self._idle}"
            f"{game.legal_text()}\ngo id {self.id}{self._time_text}"
        ).encode()

    def unseen(self, seat: int) -> str:
        """The `seen` line that brings a seat up to date, or "" if it is."""
        log = self._game.log
        events = log[self._seen[seat] :]
        self._seen[seat] = len(log)
        return f"seen {' '.join(events)}\n" if events else ""

    def overhear(self, text: str) -> None:
        """Pass the mover's words to every other seat, with its next request."""
        speaker = self._game.seat
        line = f"heard {speaker} {text}".rstrip() + "\n"
        for seat in range(len(self._heard)):
            if seat != speaker:
                self._heard[seat] += line

    def _write_turn(self) -> None:
        """The pieces that hold for a whole turn, during which no other seat's hand changes."""
        game = self._game
        seat = game.seat
        self._turn = game.turn
        self._ids = self._seats_ids[seat]
        self._head = f"position seat {_NUMBERS[seat]} turn {game.turn} phase "
        self._before_hand, self._after_hand = _other_hands(seat, *map(len, game.hands))
        self._idle = f" idle {_NUMBERS[game.idle]}\nlegal"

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
