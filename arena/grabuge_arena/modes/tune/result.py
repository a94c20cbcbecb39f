"""The result of `tune`, as data and as text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grabuge_arena.modes.tune.findings import Finding
from grabuge_protocol.text import printable
from grabuge_protocol.wire.options import OptionValue


class Failure(NamedTuple):
    """A set of values at which the bot forfeited games, or didn't start."""

    options: dict[str, float]
    reason: str  # a forfeit's, or "start"
    game: str | None  # the id of its first forfeit
    cause: str


@dataclass(frozen=True)
class TuneResult:
    """What `tune` found. `to_dict`, `page` and the attributes that are JSON keys are public."""

    bot: str
    given: dict[str, OptionValue]  # the options that the bot was set to
    findings: list[Finding]
    deals: int
    match_deals: int
    elo: float
    elo_low: float
    elo_high: float
    failures: list[Failure]
    failure_notes: list[str]
    fails: bool  # whether the tuned values themselves failed in the match
    page: Path

    @property
    def start(self) -> dict[str, float]:
        """The starting value of each tuned option."""
        return {finding.parameter.name: finding.parameter.start for finding in self.findings}

    @property
    def options(self) -> dict[str, float]:
        """The value that was found for each."""
        return {finding.parameter.name: finding.value for finding in self.findings}

    @property
    def no_effect(self) -> list[str]:
        """The options that seem not to matter."""
        return [x.parameter.name for x in self.findings if x.effect == "seems not to matter"]

    @property
    def at_bound(self) -> list[str]:
        """The options that ran into an end of their range."""
        return [x.parameter.name for x in self.findings if x.bound is not None]

    def to_dict(self) -> dict[str, Any]:
        """The object that `grabuge-arena tune` prints as JSON."""
        keys = "start options deals elo elo_low elo_high match_deals no_effect at_bound"
        failures = [
            {"options": x.options, "reason": x.reason, "game": x.game} for x in self.failures
        ]
        return {key: getattr(self, key) for key in keys.split()} | {"failures": failures}

    @property
    def verdict(self) -> str:
        """What the last match says of the tuned values."""
        if self.fails:
            return "The bot failed at the tuned values in the last match: don't use them."
        if not self.match_deals:
            return "The bot doesn't start at its starting values, so no match could test these."
        if self.options == self.start:
            return "The search found nothing better than the starting values."
        if self.elo_low > 0:
            meaning = "The tuned values are stronger."
        elif self.elo_high < 0:
            meaning = "The tuned values are weaker: keep the starting ones."
        else:
            meaning = "That may be luck: a longer search or a sequential test could tell."
        return (
            f"Against the starting values, over {self.match_deals:,} fresh"
            f" deal{'s' * (self.match_deals != 1)}: Elo {self.elo:+.0f}"
            f" (95%: {self.elo_low:+.0f} to {self.elo_high:+.0f}). {meaning}"
        )

    @property
    def lines(self) -> str:
        """The lines to paste into a bot's entry, with the options that it had already."""
        options = {"options": self.given | self.options}
        return yaml.safe_dump(options, sort_keys=False, allow_unicode=True).rstrip()

    def __str__(self) -> str:
        rows = [("option", "range", "start", "tuned", "")]
        for finding in self.findings:
            x = finding.parameter
            cells = printable(x.name), f"{x.low} to {x.high}", str(x.start), str(finding.value)
            rows.append((*cells, finding.note))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n\n".join(
            filter(None, [table, "\n".join(self.failure_notes), self.verdict, self.lines])
        )
