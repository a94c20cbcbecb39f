"""The `position` line, to and from a View."""

from functools import lru_cache

from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.game.view import Magazine, View
from grabuge_protocol.text import quoted


def format_position(view: View) -> str:
    """The `position` line for a view. The referee's faster RequestWriter must agree with it."""
    magazines = ",".join(f"{top or '-'}:{size}" for top, size in view.magazines)
    tables = ",".join("/".join(pile or "-" for pile in piles) for piles in view.tables)
    return (
        f"position seat {view.seat} turn {view.turn} phase {view.phase} hand {view.hand or '-'}"
        f" centre {view.centre or '-'} magazines {magazines} tables {tables}"
        f" hands {','.join(map(str, view.hands))} stock {view.stock} idle {view.idle}"
    )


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


# Most moves leave most of the line alone, so these pieces are cached.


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
