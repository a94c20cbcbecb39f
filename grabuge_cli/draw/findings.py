"""The steps of `grabuge check`, for a person."""

from collections import Counter
from collections.abc import Sequence

import click

from grabuge_arena.analysis.check import Finding
from grabuge_cli.draw.colour import wrapped
from grabuge_protocol.text import counted

_MARKS = {"passed": ("ok", "green"), "noted": ("note", "yellow"), "failed": ("FAIL", "red")}
_MARGIN = 24
_LONGEST_LINE = 600


def draw_finding(finding: Finding) -> str:
    """A step's line and, for a failure, all that shows why."""
    mark, colour = _MARKS[finding.status]
    head = f"{finding.number:2} {click.style(f'{mark:<4}', fg=colour)} {finding.name:<16}"
    lines = [head + wrapped(finding.detail, " " * _MARGIN).lstrip()]
    if finding.status == "failed":
        lines += _block("It was last sent:", _last_sent(finding.sent), "> ")
        lines += _block("It wrote:", finding.received, "< ") or ["", "It wrote nothing back."]
        lines += _block("The end of its standard error:", finding.log, "")
        lines += ["", wrapped(f"Likely cause: {finding.hint}")]
    return "\n".join(lines)


def draw_total(findings: Sequence[Finding]) -> str:
    """The last line."""
    counts = Counter(finding.status for finding in findings)
    if counts["failed"]:
        return f"Failed at step {len(findings) - counts['skipped']} of {len(findings)}."
    noted = f", with {counted(counts['noted'], 'note')}" if counts["noted"] else ""
    return f"Passed all {len(findings)} steps{noted}."


def _last_sent(sent: Sequence[str]) -> list[str]:
    """The game's `newgame`, and all since the line that the bot last answered."""
    asks = [i for i, line in enumerate(sent[:-1]) if line.split()[0] in ("go", "isready")]
    start = asks[-1] + 1 if asks else 0
    lines = list(sent[start:])
    games = [line for line in sent if line.startswith("newgame ")]
    if games and games[-1] not in lines:
        lines[:0] = [games[-1], "..."]
    return lines


def _block(title: str, lines: Sequence[str], mark: str) -> list[str]:
    cut = (x if len(x) <= _LONGEST_LINE else f"{x[:60]}... ({len(x):,} bytes)" for x in lines)
    return ["", title, *(f"  {mark * (x != '...')}{x}" for x in cut)] if lines else []
