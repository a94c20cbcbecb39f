"""Each bot's rank, and the range of ranks that it may truly have."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import Literal, NamedTuple

from grabuge_arena.ratings.design import Floats
from grabuge_arena.ratings.estimates import Estimate
from grabuge_arena.ratings.fit import Z_95
from grabuge_arena.ratings.tally import Score, Tally

RankedBy = Literal["skill", "score"]

RANKING_RULES: dict[RankedBy, str] = {
    "skill": "Bots are ranked by skill, which allows for whom each has played.",
    "score": "Bots are ranked by skill. All had the same schedule, so the score decides close "
    "calls, and equal scores share a rank.",
}

_DIGITS = 6  # skills that agree this far differ only by rounding


class Rank(NamedTuple):
    """From 1. Bots that tie share the best of their places."""

    rank: int
    low: int
    high: int


def rank_bots(
    tally: Tally, scores: Mapping[str, Score], found: Mapping[str, Estimate], gaps: Floats
) -> tuple[dict[str, Rank], RankedBy]:
    """The ranks of the bots that have played, and the figure that ordered them.

    Skill corrects a score for who the opponents and partners were. A complete round robin leaves
    nothing to correct: the two then give the same order but for near ties, which go by the score.
    That doesn't hold once a bot's score has suffered from a partner's forfeit.

    A range leaves out only the places of the bots that are very likely stronger or weaker.
    """
    complete = _is_round_robin(tally)
    by_score = complete and not any(
        any(match.forfeited) and any(side[0] != side[-1] for side in match.sides)
        for match in tally.matches.values()
    )
    skills = {name: round(found[name].skill or 0, _DIGITS) for name in scores}
    shares = {name: score.share for name, score in scores.items()}
    order = sorted(scores, key=(shares if by_score else skills).__getitem__, reverse=True)
    stronger, weaker = (gaps <= -Z_95).sum(axis=1).tolist(), (gaps >= Z_95).sum(axis=1).tolist()
    ranks, rank, last = {}, 0, None
    for place, name in enumerate(order, 1):
        if (figure := (shares if complete else skills)[name]) != last:
            rank, last = place, figure
        bot = tally.numbers[name]
        ranks[name] = Rank(rank, min(1 + stronger[bot], rank), max(len(order) - weaker[bot], rank))
    return ranks, "score" if by_score else "skill"


def _is_round_robin(tally: Tally) -> bool:
    """Whether all sides that can meet have met equally often, and all bots sat in them alike."""
    matches = tally.matches
    if len({sum(match.played) + sum(match.forfeited) for match in matches.values()}) != 1:
        return False
    sides = sorted({side for pair in matches for side in pair})
    if any(
        pair not in matches and set(pair[0]).isdisjoint(pair[1]) for pair in combinations(sides, 2)
    ):
        return False
    seats: dict[str, Counter[int]] = defaultdict(Counter)
    for side, count in Counter(side for pair in matches for side in pair).items():
        for name in set(side):
            seats[name][side.count(name)] += count
    return len({frozenset(counts.items()) for counts in seats.values()}) == 1
