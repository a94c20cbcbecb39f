"""The result of `sweep`."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from grabuge_protocol.record.metrics import Metrics
from grabuge_protocol.wire.options import OptionValue, format_value

CLOCK = "the clock"  # as the name of a setting. No option's name has a space.


class SweepRow(NamedTuple):
    """One combination, against all the opponents. Without a deal, it has no score."""

    name: str  # its bot's, in the results folder
    options: dict[str, OptionValue]
    time: str
    deals: int  # against each opponent
    score: float | None
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    cpu_per_turn: float | None  # seconds
    metrics: Metrics
    forfeits: int
    failure: str | None  # why it lacks some of its deals

    def to_dict(self) -> dict[str, Any]:
        """Its JSON object."""
        return self._asdict() | {"metrics": {x: y.to_dict() for x, y in self.metrics.items()}}

    @property
    def settings(self) -> dict[str, str]:
        """Its options and its clock, as text."""
        options = {name: format_value(value) for name, value in self.options.items()}
        return options | {CLOCK: self.time}

    def label(self, names: Container[str]) -> str:
        """Those of its `settings`, as in `Nodes=20 0.2/turn`."""
        settings = self.settings.items()
        return " ".join(y if x == CLOCK else f"{x}={y}" for x, y in settings if x in names)


@dataclass(frozen=True)
class SweepResult:
    """What `sweep` found. `to_dict`, `table`, `rows` and `page` are public."""

    bot: str
    opponents: list[str]
    opponents_time: str
    rows: list[SweepRow]
    adjusted: bool  # whether the luck of the cards was taken out
    page: Path

    @property
    def metrics(self) -> list[str]:
        """The names of all the metrics."""
        return list(dict.fromkeys(name for row in self.rows for name in row.metrics))

    @property
    def varied(self) -> list[str]:
        """The settings that differ between rows, or all of them if there is only one row."""
        first, *rest = (row.settings for row in self.rows)
        return [name for name in first if any(x[name] != first[name] for x in rest)] or list(first)

    def to_dict(self) -> dict[str, Any]:
        """The object that `grabuge-arena sweep` prints as JSON."""
        return {"rows": [row.to_dict() for row in self.rows]}

    def table(self) -> list[dict[str, Any]]:
        """The rows with a column for each option and each metric's mean, as in the CSV."""
        lines, metrics = [], self.metrics
        for row in self.rows:
            line = {x: y for x, y in row._asdict().items() if x not in ("options", "metrics")}
            means = {name: metric.mean for name, metric in row.metrics.items()}
            line |= {f"metric_{name}": means.get(name) for name in metrics}
            options = {f"option {x}" if x in line else x: y for x, y in row.options.items()}
            lines.append(options | line)
        return lines
