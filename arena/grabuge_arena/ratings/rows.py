"""The lines of the standings, and how sure their order is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from grabuge_arena.ratings.bot_state import BotState, Status
from grabuge_arena.ratings.design import Floats
from grabuge_arena.ratings.estimates import estimates
from grabuge_arena.ratings.fit import Z_95, Fit
from grabuge_arena.ratings.tally import Score, Tally

MOST_DEALS = 100_000  # a guess beyond this only means that the two look equal


@dataclass(frozen=True)
class Row:
    """One bot. What comes from the order-free fit is None for a bot with no games."""

    name: str
    mu: float
    sigma: float
    rating: float
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    skill: float | None = None  # on mu's scale, with the mean of the bots that played held at 25
    skill_low: float | None = None
    skill_high: float | None = None
    # That it is stronger than the next bot with games. None if the schedule can't compare them.
    chance_above_next: float | None = None
    version: int = 1
    status: Status = "ok"


@dataclass(frozen=True)
class Unsettled:
    """Neighbours that can't be told apart yet."""

    above: str
    below: str
    more_deals: int | None  # for each match, if the gap is what it seems; None if they look equal


def ranked_rows(tally: Tally, fit: Fit, states: Mapping[str, BotState]) -> list[Row]:
    """Best first, without the chances."""
    scores, faults, found = tally.scores(), tally.faults(), estimates(tally, fit)
    rows = []
    for bot, name in enumerate(tally.names):
        mu, sigma = tally.skills.mu[bot], math.sqrt(tally.skills.variance[bot])
        games, skill, low, high = found[name]
        score = scores.get(name, Score(0, 0, 0))
        row = Row(name, mu, sigma, mu - 3 * sigma, games, *score, faults[name], skill, low, high)
        rows.append(replace(row, **states.get(name, BotState())._asdict()))
    return sorted(rows, key=lambda row: (-row.rating, row.name))


def inseparable_pairs(rows: Sequence[Row], tally: Tally, fit: Fit) -> tuple[tuple[str, str], ...]:
    """The pairs, higher first, whose difference in skill no number of these matches would show."""
    _, unseen = fit.design.spectrum(np.arange(len(fit.slopes)) < len(tally.matches))
    names = [row.name for row in rows if row.games]
    bots = np.array([tally.numbers[name] for name in names], dtype=np.intp)
    unseen = unseen[np.ix_(bots, bots)]
    hidden = unseen.diagonal()[:, None] + unseen.diagonal() - 2 * unseen > 1e-8
    return tuple((names[above], names[below]) for above, below in np.argwhere(np.triu(hidden)))


def compare_neighbours(
    rows: Sequence[Row], tally: Tally, fit: Fit, inseparable: Sequence[tuple[str, str]]
) -> tuple[tuple[Row, ...], tuple[Unsettled, ...]]:
    """The rows with their chances, and the neighbours whose difference could be zero."""
    matches = np.bincount(
        fit.design.columns[: len(tally.matches)][fit.design.weights[: len(tally.matches)] != 0],
        minlength=len(rows),
    )
    hidden = set(inseparable)
    chances, unsettled = {}, []
    for above, below in pairwise(row for row in rows if row.games):
        if (above.name, below.name) in hidden:
            continue
        pair = [tally.numbers[above.name], tally.numbers[below.name]]
        gap = _standard_gap(fit.skills[pair], fit.covariance[np.ix_(pair, pair)])
        chances[above.name] = NormalDist().cdf(gap)
        if abs(gap) < Z_95:
            deals = (above.games + below.games) / 2 / int(matches[pair].sum())
            unsettled.append(Unsettled(above.name, below.name, _more_deals(deals, gap)))
    compared = tuple(replace(row, chance_above_next=chances.get(row.name)) for row in rows)
    return compared, tuple(unsettled)


def head_to_head(tally: Tally) -> Mapping[tuple[str, str], Score]:
    """The score of the first bot's side in the games where the second was on the other."""
    table: dict[tuple[str, str], Score] = {}
    nothing = Score(0, 0, 0)
    for match in tally.matches.values():
        lost, drawn, won = map(int.__add__, match.played, match.forfeited)
        for one, weight in match.weights:
            for other, other_weight in match.weights:
                if weight > 0 > other_weight:
                    pair = tally.names[one], tally.names[other]
                    wins, draws, losses = table.get(pair, nothing)
                    table[pair] = Score(wins + won, draws + drawn, losses + lost)
                    table[pair[::-1]] = Score(losses + lost, draws + drawn, wins + won)
    return table


def _standard_gap(skills: Floats, covariance: Floats) -> float:
    """The first skill less the second, in standard errors."""
    variance = covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]
    return float((skills[0] - skills[1]) / math.sqrt(max(variance, 1e-12)))


def _more_deals(deals: float, gap: float) -> int | None:
    """The error falls with the root of the deals. Two digits are more than the guess deserves."""
    if deals * Z_95**2 > (MOST_DEALS + deals) * gap**2:
        return None
    more = math.ceil(deals * ((Z_95 / gap) ** 2 - 1))
    unit: int = 10 ** max(len(str(more)) - 2, 0)
    return math.ceil(more / unit) * unit
