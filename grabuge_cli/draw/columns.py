"""Tables and paragraphs as plain lines that fit the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

Line = Mapping[str, str]  # the cells of a line, by their columns' headings

_NAME_ROOM = 12  # columns are dropped before a name is folded to less than this
_GAP = "  "


def table_width() -> int:
    """The columns that a table may take. In a file or a pipe, no line is folded."""
    return shutil.get_terminal_size((sys.maxsize, 0)).columns


def table(lines: Sequence[Line], text: Container[str], spare: Iterable[str] = ()) -> list[str]:
    """The headings, then the lines. The columns of `text` are set left, and the others right.

    No number is cut. In a narrow terminal the `spare` columns go, in that order, and then the
    widest column of text is folded.
    """
    widths = {x: max(cell_len(x), *(cell_len(line[x]) for line in lines)) for x in lines[0]}
    folded = max((x for x in widths if x in text), key=widths.__getitem__)

    def room() -> int:
        others = sum(width + len(_GAP) for heading, width in widths.items() if heading != folded)
        return table_width() - others

    for heading in spare:
        if room() < min(widths[folded], _NAME_ROOM):
            widths.pop(heading, None)
    widths[folded] = min(widths[folded], max(room(), _NAME_ROOM))
    drawn = []
    for line in [{heading: heading for heading in widths}, *lines]:
        cells = (chop_cells(line[x], width) or [""] for x, width in widths.items())
        for parts in zip_longest(*cells, fillvalue=""):
            padded = []
            for part, (heading, width) in zip(parts, widths.items(), strict=True):
                gap = " " * (width - cell_len(part))
                padded.append(part + gap if heading in text else gap + part)
            drawn.append(_GAP.join(padded).rstrip())
    return drawn


def paragraphs(texts: Iterable[str | None], bullet: str = "") -> Iterator[str]:
    """The lines of these texts, wrapped. None stands for a text that isn't there."""
    width = max(shutil.get_terminal_size().columns, _NAME_ROOM)
    for text in filter(None, texts):
        yield from textwrap.wrap(
            text, width, initial_indent=bullet, subsequent_indent="  ", break_on_hyphens=False
        )


def chance(value: float | None) -> str:
    """A percentage that never claims certainty."""
    if value is None:
        return "-"
    return ">99%" if value > 0.99 else "<1%" if value < 0.01 else f"{value:.0%}"


def estimate(value: float | None, high: float | None) -> str:
    """A skill, and how far its interval reaches on each side."""
    return "-" if value is None or high is None else f"{value:z.2f} +-{high - value:.2f}"


def elo_range(elo: float | None, low: float | None, high: float | None) -> dict[str, str]:
    """The cells of a lead in Elo. The anchor's own has no interval."""
    if elo is None or low == high == 0:
        return {"Elo": "-" if elo is None else "0", "Elo range": "-" if elo is None else "anchor"}
    return {"Elo": f"{elo:+z.0f}", "Elo range": f"{low:+z.0f} to {high:+z.0f}"}
