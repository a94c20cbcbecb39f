"""The `position` line, to and from a View.

Writing it is the largest part of a request's cost. Most moves leave most of the line alone, so
both directions keep the last pieces and redo only those that changed.
"""

from functools import lru_cache

from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.game.view import Magazine, View
from grabuge_protocol.text import quoted


class PositionWriter:
    """Writes the views of one game."""

    __slots__ = ("_magazines", "_magazines_text", "_seat_texts", "_tables", "_tables_text")

    def __init__(self, players: int) -> None:
        self._tables: tuple[tuple[str, ...], ...] = ((),) * players
        self._seat_texts = [""] * players
        self._tables_text = ""
        self._magazines: tuple[Magazine, ...] = ()
        self._magazines_text = ""

    def line(self, view: View) -> str:
        """The line, without its line ending."""
        seat, turn, phase, hand, centre, magazines, tables, hands, stock, idle = view
        if tables is not self._tables:
            for owner, old in enumerate(self._tables):
                if tables[owner] is not old:
                    a, b, c, d = tables[owner]
                    self._seat_texts[owner] = f"{a or '-'}/{b or '-'}/{c or '-'}/{d or '-'}"
            self._tables = tables
            self._tables_text = ",".join(self._seat_texts)
        if magazines is not self._magazines:
            (even_top, even), (odd_top, odd) = self._magazines = magazines
            self._magazines_text = f"{even_top or '-'}:{even},{odd_top or '-'}:{odd}"
        return (
            f"position seat {seat} turn {turn} phase {phase} hand {hand or '-'}"
            f" centre {centre or '-'} magazines {self._magazines_text}"
            f" tables {self._tables_text} hands {_write_hands(hands)} stock {stock} idle {idle}"
        )


def format_position(view: View) -> str:
    """The `position` line for one view."""
    return PositionWriter(view.players).line(view)


def parse_position(line: str) -> View:
    """Read a `position` line. Keys that this release doesn't know are ignored."""
    words = line.split()
    values = dict(zip(words[1::2], words[2::2], strict=False))
    try:
        return View(
            int(values["seat"]),
            int(values["turn"]),
            values["phase"],
            values["hand"].replace("-", ""),
            values["centre"].replace("-", ""),
            _read_magazines(values["magazines"]),
            tuple(map(_read_piles, values["tables"].split(","))),
            _read_hands(values["hands"]),
            int(values["stock"]),
            int(values["idle"]),
        )
    except KeyError as error:
        raise GrabugeError(f"the position {quoted(line)} has no {error}") from None
    except ValueError as error:
        raise GrabugeError(f"the position {quoted(line)} can't be read: {error}") from None


@lru_cache(maxsize=2048)
def _write_hands(hands: tuple[int, ...]) -> str:
    return ",".join(map(str, hands))


@lru_cache(maxsize=2048)
def _read_hands(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(",")))


@lru_cache(maxsize=64)
def _read_piles(text: str) -> tuple[str, ...]:
    a, b, c, d = text.replace("-", "").split("/")
    return a, b, c, d


@lru_cache(maxsize=4)
def _read_magazines(text: str) -> tuple[Magazine, Magazine]:
    even_top, even, odd_top, odd = text.replace("-", "").replace(",", ":").split(":")
    return Magazine(even_top, int(even)), Magazine(odd_top, int(odd))
