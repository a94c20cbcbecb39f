"""The lines of the standings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from grabuge_arena.ratings.bot_state import BotState, Status
from grabuge_arena.ratings.design import Floats
from grabuge_arena.ratings.estimates import estimates
from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.ranks import RankedBy, rank_bots
from grabuge_arena.ratings.tally import Score, Tally


@dataclass(frozen=True)
class Row:
    """One bot. Its skill, ranks and score are None until it has played."""

    name: str
    mu: float
    sigma: float
    rating: float
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    skill: float | None  # on mu's scale, with the anchor, or else the bots' mean, held at 25
    skill_low: float | None
    skill_high: float | None
    # That it is stronger than the next bot with games. None if the schedule can't compare them.
    chance_above_next: float | None
    version: int
    status: Status
    rank: int | None
    rank_low: int | None  # the best rank that it may truly have
    rank_high: int | None
    score: float | None  # from 0 to 1, with a draw as half a win
    in_doubt: bool
    builtin: str | None
    # Against the anchor. None without one, or if the games can't compare the two.
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    chance_above_anchor: float | None = None  # None for the anchor too

    @property
    def marks(self) -> list[str]:
        """What people read beside the name: any status, and the version where it matters."""
        marks = [f"v{self.version}"] if self.version > 1 or self.status == "stale" else []
        marks += [f"built-in {self.builtin}"] if self.builtin else []
        return marks if self.status == "ok" else [*marks, self.status]


def make_rows(
    tally: Tally, fit: Fit, gaps: Floats, states: Mapping[str, BotState], anchor: str | None
) -> tuple[list[Row], RankedBy]:
    """A row for each name, still without its chance, and the figure that gave the ranks."""
    scores, faults = tally.scores(), tally.faults()
    found = estimates(tally, fit, scores, anchor)
    ranks, ranked_by = rank_bots(tally, scores, found, gaps)
    rows = []
    for bot, name in enumerate(tally.names):
        mu, sigma = tally.skills.mu[bot], math.sqrt(tally.skills.variance[bot])
        score, state = scores.get(name, Score(0, 0, 0)), states.get(name, BotState())
        rank, rank_low, rank_high = ranks.get(name, (None, None, None))
        rows.append(
            Row(
                name=name,
                mu=mu,
                sigma=sigma,
                rating=mu - 3 * sigma,
                games=score.games,
                wins=score.wins,
                draws=score.draws,
                losses=score.losses,
                faults=faults[name],
                skill=found[name].skill,
                skill_low=found[name].low,
                skill_high=found[name].high,
                chance_above_next=None,
                version=state.version,
                status=state.status,
                rank=rank,
                rank_low=rank_low,
                rank_high=rank_high,
                score=score.share if score.games else None,
                in_doubt=state.in_doubt,
                builtin=state.builtin,
            )
        )
    return rows, ranked_by
