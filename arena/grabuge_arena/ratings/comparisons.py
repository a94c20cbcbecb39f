"""One bot against another: how sure their order is, their games together, and the lead in Elo."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from grabuge_arena.ratings.design import Floats
from grabuge_arena.ratings.fit import Z_95, Fit
from grabuge_arena.ratings.rows import Row
from grabuge_arena.ratings.sprt import elo_interval
from grabuge_arena.ratings.tally import Score, Tally

MOST_DEALS = 100_000  # a guess beyond this only means that the two look equal


@dataclass(frozen=True)
class Unsettled:
    """Neighbours whose order luck could explain."""

    above: str
    below: str
    chance: float  # that `above` is the stronger
    more_deals: int | None  # for each match, if the gap is what it seems; None if they look equal


@dataclass(frozen=True)
class Lead:
    """How far the better of two bots is ahead, with a 95% interval, as `sprt` would give it."""

    name: str
    over: str
    elo: float
    elo_low: float
    elo_high: float


def standard_gaps(tally: Tally, fit: Fit) -> Floats:
    """Each bot's skill less each other's, in standard errors.

    It is NaN for a pair whose difference no number of these matches would show.
    """
    _, unseen = fit.design.spectrum(np.arange(len(fit.slopes)) < len(tally.matches))
    errors = np.sqrt(np.maximum(of_differences(fit.covariance), 1e-12))
    gaps = (fit.skills[:, None] - fit.skills) / errors
    return np.where(of_differences(unseen) > 1e-8, np.nan, gaps)


def inseparable_pairs(
    rows: Sequence[Row], tally: Tally, gaps: Floats
) -> tuple[tuple[str, str], ...]:
    """The pairs of bots with games that the schedule can't compare, the earlier row first."""
    names = [row.name for row in rows if row.games]
    bots = np.array([tally.numbers[name] for name in names], dtype=np.intp)
    hidden = np.isnan(gaps[np.ix_(bots, bots)])
    return tuple((names[above], names[below]) for above, below in np.argwhere(np.triu(hidden)))


def compare_neighbours(
    rows: Sequence[Row], tally: Tally, fit: Fit, gaps: Floats
) -> tuple[tuple[Row, ...], tuple[Unsettled, ...]]:
    """The rows with their chances in this order, and the neighbours whose gap could be zero."""
    matches = np.bincount(
        fit.design.columns[: len(tally.matches)][fit.design.weights[: len(tally.matches)] != 0],
        minlength=len(rows),
    )
    chances, unsettled = {}, []
    for above, below in pairwise(row for row in rows if row.games):
        pair = [tally.numbers[above.name], tally.numbers[below.name]]
        if math.isnan(gap := float(gaps[pair[0], pair[1]])):
            continue
        chance = chances[above.name] = NormalDist().cdf(gap)
        if abs(gap) < Z_95:
            deals = (above.games + below.games) / 2 / int(matches[pair].sum())
            more = None if above.rank == below.rank else _more_deals(deals, gap)
            unsettled.append(Unsettled(above.name, below.name, chance, more))
    compared = tuple(replace(row, chance_above_next=chances.get(row.name)) for row in rows)
    return compared, tuple(unsettled)


def elo_lead(ranked: Sequence[Row], tally: Tally) -> Lead | None:
    """None unless just two bots have played, a whole deal at least. Forfeits count as losses."""
    names = [row.name for row in ranked if row.games]
    if len(names) != 2 or not any(tally.deals):
        return None
    counts = tally.deals if names[0] < names[1] else tally.deals[::-1]
    return Lead(names[0], names[1], *elo_interval(counts))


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


def of_differences(covariance: Floats) -> Floats:
    """The variance of each pair's difference."""
    return covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance


def _more_deals(deals: float, gap: float) -> int | None:
    """The error falls with the root of the deals. Two digits are more than the guess deserves."""
    if deals * Z_95**2 > (MOST_DEALS + deals) * gap**2:
        return None
    more = math.ceil(deals * ((Z_95 / gap) ** 2 - 1))
    unit: int = 10 ** max(len(str(more)) - 2, 0)
    return math.ceil(more / unit) * unit
