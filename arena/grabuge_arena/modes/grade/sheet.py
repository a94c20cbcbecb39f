"""The grade sheet: a row for each student."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from grabuge_arena.config.roster import GRADE_COLUMNS
from grabuge_arena.modes.grade.likeness import Likeness
from grabuge_arena.ratings.sprt import elo_of_score, mean_interval
from grabuge_arena.schedule import LEGS
from grabuge_protocol.text import counted, listed

Status = Literal["ok", "stale", "late", "no hand-in", "build failed", "does not start"]


@dataclass(frozen=True)
class Grade:
    """One student's row."""

    name: str
    status: Status
    summary: str
    handed_in: str | None = None  # in ISO 8601
    version: int | None = None
    digest: str | None = None
    games: int = 0
    score: float | None = None  # the share of the points, with a half for a draw
    score_low: float | None = None
    score_high: float | None = None
    elo: float | None = None
    forfeits: int = 0
    plays_like: list[str] = field(default_factory=list)
    evidence: list[Likeness] = field(default_factory=list)
    roll: Mapping[str, str] = field(default_factory=dict)  # the student's cells in the roster

    def scored(self, points: Collection[int], opponents: Sequence[str], forfeits: int) -> "Grade":
        """With its result. `points` has each deal's, at 2 for a win, against all the opponents."""
        each = len(LEGS) * len(opponents)
        score, low, high = mean_interval(Counter(x / (2 * each) for x in points))
        sentences = [f"won {score:.0%} against {listed(opponents)}, from {low:.0%} to {high:.0%}"]
        sentences += [f"forfeited {counted(forfeits, 'game')}"] if forfeits else []
        return replace(
            self,
            summary="; ".join(filter(None, [*sentences, self.summary])),
            games=each * len(points),
            score=round(score, 4),
            score_low=round(low, 4),
            score_high=round(high, 4),
            elo=round(elo_of_score(score), 1),
            forfeits=forfeits,
        )

    def cells(self) -> dict[str, Any]:
        """The row, by the headings of the sheet."""
        return {key: getattr(self, key) for key in GRADE_COLUMNS} | dict(self.roll)


@dataclass(frozen=True)
class Sheet:
    """The grades, in the order of the roll, or else by name."""

    grades: list[Grade]

    def to_dict(self) -> dict[str, Any]:
        """The object that `grabuge-arena grade` prints as JSON."""
        evidence = [
            {"name": grade.name, "plays_like": x.name, "positions": x.positions, "same": x.same}
            for grade in self.grades
            for x in grade.evidence
        ]
        return {"grades": [grade.cells() for grade in self.grades], "evidence": evidence}
