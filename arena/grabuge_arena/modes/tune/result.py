"""The result of `tune`, as data and as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grabuge_arena.modes.tune.findings import Finding
from grabuge_protocol.text import counted, printable
from grabuge_protocol.wire.options import OptionValue, format_value

SMALL_GAIN = 20  # Elo: the least that `sprt` looks for by default


class Failure(NamedTuple):
    """A set of values at which the bot forfeited games, or didn't start."""

    options: dict[str, OptionValue]
    reason: str  # a forfeit's, or "start"
    game: str | None  # the id of its first forfeit
    cause: str


class Step(NamedTuple):
    """Something to do next."""

    text: str
    command: str = ""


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
    steps: Sequence[Step] = ()

    @property
    def start(self) -> dict[str, OptionValue]:
        """The starting value of each tuned option."""
        return {finding.parameter.name: finding.parameter.start for finding in self.findings}

    @property
    def options(self) -> dict[str, OptionValue]:
        """The value that was found for each."""
        return {finding.parameter.name: finding.value for finding in self.findings}

    @property
    def no_effect(self) -> list[str]:
        """The options that seem not to matter."""
        return [x.parameter.name for x in self.findings if x.tags == ["seems not to matter"]]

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
    def tested(self) -> bool:
        """Whether the last match compared two different sets of values, and was played out."""
        return bool(self.match_deals) and not self.fails and self.options != self.start

    @property
    def possible_gain(self) -> float:
        """The most Elo that another tried value of one option may still be worth."""
        return max(elo + reach for x in self.findings for _, elo, reach in x.curve)

    @property
    def verdict(self) -> str:
        """What the last match says of the tuned values."""
        if self.fails:
            return "The bot failed at the tuned values in the last match: don't use them."
        if not self.match_deals:
            return "The bot doesn't start at its starting values, so no match could test these."
        if self.options == self.start:
            gain, deals = self.possible_gain, counted(self.deals, "deal")
            if gain < SMALL_GAIN:
                return f"No value that was tried is likely to gain {SMALL_GAIN} Elo on the start."
            return (
                f"The search keeps the starting values, but {deals} can't show that they are the"
                f" best: another value of one option could still gain up to {gain:.0f} Elo."
            )
        if self.elo_low > 0:
            meaning = "The tuned values are stronger."
        elif self.elo_high < 0:
            meaning = "The tuned values are weaker: keep the starting ones."
        else:
            meaning = "That may be luck."
        return (
            f"Against the starting values, over {counted(self.match_deals, 'fresh deal')}:"
            f" Elo {self.elo:+.0f}"
            f" (95%: {self.elo_low:+.0f} to {self.elo_high:+.0f}). {meaning}"
        )

    @property
    def lines(self) -> str:
        """The lines to paste into a bot's entry, with the options that it had already."""
        options = {"options": self.given | self.options}
        return yaml.safe_dump(options, sort_keys=False, allow_unicode=True).rstrip()

    def __str__(self) -> str:
        rows: list[Sequence[str]] = [("option", "range", "start", "tuned", "")]
        for finding in self.findings:
            x = finding.parameter
            cells = x.name, x.range_text, format_value(x.start), format_value(finding.value)
            rows.append(tuple(map(printable, (*cells, ", ".join(finding.tags)))))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        steps = "\n".join(f"{x.text}\n  {x.command}" for x in self.steps if x.command)
        parts = table, "\n".join(self.failure_notes), self.verdict, steps, self.lines
        return "\n\n".join(filter(None, parts))
