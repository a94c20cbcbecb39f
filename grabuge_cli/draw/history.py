"""The table of `history`."""

from datetime import datetime

from grabuge_arena.results.history import VersionHistory, VersionRow
from grabuge_cli.draw.columns import Line, chance, elo_range, estimate, paragraphs, table
from grabuge_protocol.text import printable


def history_text(history: VersionHistory) -> str:
    """A line for each version, then the legend and the notes."""
    lines = [_line(row, history.anchor) for row in history.versions]
    legend = (
        "* marks the version in the standings. >last is the chance that a version is stronger "
        "than the one before. One fit rates all versions, "
        + (f"against {history.anchor}." if history.anchor else "with their mean skill at 25.")
    )
    drawn = table(lines, ("bot", "first played", "what changed")) if lines else []
    return "\n".join([*drawn, "", *paragraphs(map(printable, [legend, *history.notes]))])


def _line(row: VersionRow, anchor: str | None) -> Line:
    date = row.first_played and datetime.fromisoformat(row.first_played).astimezone()
    skill = {"skill": estimate(row.skill, row.skill_high)}
    return {
        "bot": printable(row.name),
        "version": f"{'* ' * row.current}{row.version}",
        "first played": f"{date:%Y-%m-%d %H:%M}" if date else "-",
        "games": f"{row.games:,}",
        **(elo_range(row.elo, row.elo_low, row.elo_high) if anchor else skill),
        ">last": chance(row.chance_above_previous),
        "what changed": printable(row.changed or ""),
    }
