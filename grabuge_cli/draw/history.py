"""The table of `history`."""

import textwrap
from datetime import datetime

from rich.cells import cell_len

from grabuge_arena.results.history import VersionHistory, VersionRow
from grabuge_protocol.text import printable

_HEADING = ("bot", "version", "first played", "games", "skill (95%)", "what changed")
_RIGHT = (1, 3, 4)
_LEGEND = (
    "* is the version in the standings. skill: TrueSkill fitted to all these games at once, with"
    " the mean of all versions at 25, so it differs from the standings' by about a constant."
)


def history_text(history: VersionHistory) -> str:
    """A line for each version, then the legend and the notes."""
    lines = [_HEADING, *map(_cells, history.versions)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    table = []
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (gaps[i] + x if i in _RIGHT else x + gaps[i] for i, x in enumerate(line))
        table.append("  ".join(cells).rstrip())
    notes = (textwrap.fill(printable(note), 79) for note in (_LEGEND, *history.notes))
    return "\n\n".join(["\n".join(table), *notes])


def _cells(row: VersionRow) -> tuple[str, ...]:
    date = skill = "-"
    if row.first_played:
        date = f"{datetime.fromisoformat(row.first_played).astimezone():%Y-%m-%d %H:%M}"
    if row.skill is not None and row.skill_high is not None:
        skill = f"{row.skill:z.2f} +-{row.skill_high - row.skill:.2f}"
    version = f"{'* ' * row.current}{row.version}"
    return printable(row.name), version, date, f"{row.games:,}", skill, printable(row.changed or "")
