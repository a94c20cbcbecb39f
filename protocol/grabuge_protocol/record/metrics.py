"""The figures that a bot reports with `info metric NAME NUMBER ...`, and their averages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from grabuge_protocol.wire.replies import Replies

MAX_METRICS = 32  # names for each bot
MAX_NAME = 40
_LARGEST = 1e100  # so that no total overflows
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Metric(NamedTuple):
    """One figure, over the requests that reported it."""

    total: float
    max: float
    requests: int

    @property
    def mean(self) -> float:
        return self.total / self.requests

    def to_dict(self) -> dict[str, float]:
        """Its JSON object."""
        return {"mean": self.mean, "max": self.max, "count": self.requests}


Metrics = dict[str, Metric]  # by name


def read_metrics(info: Iterable[str]) -> dict[str, float]:
    """The figures in one request's `info`. Of two with one name, the later counts."""
    figures = {}
    for words in map(str.split, info):
        if words[:1] == ["metric"]:
            for name, text in zip(words[1::2], words[2::2], strict=False):
                if len(name) <= MAX_NAME and _NUMBER.fullmatch(text):
                    figures[name] = float(text)
    return {name: value for name, value in figures.items() if abs(value) < _LARGEST}


def game_metrics(replies: Replies, names: Sequence[str]) -> dict[str, Metrics]:
    """One game's figures, for each bot that reported any. `names` has the bot in each seat."""
    bots: dict[str, Metrics] = {}
    for _, seat, _, _, info, _ in replies.runs:
        if info and (figures := read_metrics(info)):
            single = {name: Metric(value, value, 1) for name, value in figures.items()}
            add_metrics(bots.setdefault(names[seat], {}), single)
    return bots


def add_metrics(totals: Metrics, more: Mapping[str, Metric]) -> None:
    """Add to `totals`, which keeps the first MAX_METRICS names."""
    for name, new in more.items():
        if old := totals.get(name):
            most, requests = max(old.max, new.max), old.requests + new.requests
            totals[name] = Metric(old.total + new.total, most, requests)
        elif len(totals) < MAX_METRICS:
            totals[name] = new
