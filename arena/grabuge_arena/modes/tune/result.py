"""What a finished search has found out about each option, as data and as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from grabuge_arena.modes.tune.parameters import NumberParameter, Parameter
from grabuge_arena.modes.tune.search import Search
from grabuge_arena.ratings.sprt import Z_95
from grabuge_protocol.text import counted, printable
from grabuge_protocol.wire.options import OptionValue, format_value

Effect = Literal["matters", "unclear", "seems not to matter"]
Bound = Literal["lower", "upper"] | None

FAILS = "fails at some values"

_CLEAR = 1.1  # the log of a likelihood ratio of 3, for or against an effect
_AT_BOUND = 0.02  # of the range


class Finding(NamedTuple):
    """One option. Its values are given by their indexes in `parameter.values`."""

    parameter: Parameter
    best: int
    effect: Effect  # among the values at which the bot plays
    fails: bool  # whether the bot fails at some of them
    bound: Bound  # the end of its range that it ran into
    history: list[tuple[int, int]]  # the best value after so many deals
    tried: list[tuple[int, int, bool]]  # the deals before, the value, and whether the bot failed
    curve: list[tuple[int, float, float]]  # a value, its Elo against `best`, and the 95% reach

    @property
    def value(self) -> OptionValue:
        """The one to keep."""
        return self.parameter.values[self.best]

    @property
    def tags(self) -> list[str]:
        """The effect or the bound, and any failures, in words."""
        effect = f"ran into its {self.bound} bound" if self.bound else self.effect
        return [effect, *[FAILS] * self.fails]


def find(search: Search) -> list[Finding]:
    """A finding for each parameter, once all the trials are over."""
    estimate, point = search.conclude()
    deals = [sum(search.sizes[:count]) for count in range(len(search.sizes) + 1)]
    findings = []
    for option, (parameter, best) in enumerate(zip(search.parameters, point, strict=True)):
        evidence = estimate.fit.evidence(option, best)
        effect: Effect = "matters" if evidence > 0 else "seems not to matter"
        effect = effect if abs(evidence) > _CLEAR else "unclear"
        failing = [bad.failed for bad in estimate.bad if bad.option == option]
        place = parameter.places[best]
        bound: Bound = None
        at_an_end = isinstance(parameter, NumberParameter) and min(place, 1 - place) <= _AT_BOUND
        if effect == "matters" and at_an_end:
            bound = "lower" if place < 0.5 else "upper"
        history = [(deals[count], x[option]) for count, x in search.history.items()]
        tried = [
            (before, side[option], side in trial.failed)
            for before, trial in zip(deals, search.trials, strict=False)
            for side in trial.duel[:2]
            if side
        ]
        played = [best, *(index for _, index, failed in tried if not failed)]
        elos = (estimate.curves[option] - estimate.curves[option][best]).tolist()
        reaches = (Z_95 * estimate.fit.errors(option, best)).tolist()
        curve = [
            (index, elos[index], reaches[index])
            for index in range(min(played), max(played) + 1)
            if index == best or not any(index in indexes for indexes in failing)
        ]
        findings.append(
            Finding(parameter, best, effect, bool(failing), bound, history, tried, curve)
        )
    return findings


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
        steps = "\n".join(f"{x.text}\n  {x.command}".rstrip() for x in self.steps)
        parts = table, "\n".join(self.failure_notes), self.verdict, steps, self.lines
        return "\n\n".join(filter(None, parts))
