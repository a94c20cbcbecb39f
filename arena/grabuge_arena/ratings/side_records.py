"""How each partnership scored, and who is the best partner. Forfeits count, as in any record."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from grabuge_arena.ratings.rows import Row
from grabuge_arena.ratings.tally import MatchTally, Score, Side


class BestPartners(NamedTuple):
    """The bots beside which one scored best, and that record. They are several only in a tie."""

    partners: tuple[str, ...]
    score: Score


def side_records(matches: Sequence[MatchTally]) -> dict[Side, Score]:
    """Best first. Empty unless some side holds two different bots."""
    if not any(side[0] != side[-1] for match in matches for side in match.sides):
        return {}
    scores = defaultdict(list)
    for match in matches:
        lost, drawn, won = map(int.__add__, match.played, match.forfeited)
        scores[match.sides[0]].append(Score(won, drawn, lost))
        scores[match.sides[1]].append(Score(lost, drawn, won))
    return dict(_best_first(scores))


def best_partners(records: Mapping[Side, Score]) -> dict[str, BestPartners]:
    """For each bot that has had a choice: at least two other bots as partners."""
    beside: dict[str, dict[Side, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for side, score in records.items():
        for name, partner in permutations(set(side), 2):
            beside[name][partner,].append(score)
    best = {}
    for name in sorted(beside):
        if len(partners := _best_first(beside[name])) > 1:
            top = partners[0][1]
            best[name] = BestPartners(tuple(x for (x,), score in partners if score == top), top)
    return best


def name_best_partner(ranked: Sequence[Row], best: Mapping[str, BestPartners]) -> str | None:
    """A sentence, if partners change. The rank decides, since it allows for who else played."""
    rows = [row for row in ranked if row.name in best]
    if len(rows) < 2:
        return None
    first = rows[0]
    if first.rank == rows[1].rank:
        return "No one bot is the best partner: the highest rank is shared."
    suited = sum(first.name in each.partners for each in best.values())
    return (
        f"The best partner in these games is {first.name}: no bot that changes partners ranks "
        f"higher, and {suited} of the other {len(rows) - 1} scored best beside it."
    )


def _best_first(scores: Mapping[Side, Iterable[Score]]) -> list[tuple[Side, Score]]:
    """Each side's total, by its share of the points and then by its number of games."""
    totals = [(side, Score(*map(sum, zip(*each, strict=True)))) for side, each in scores.items()]
    return sorted(totals, key=lambda total: (-total[1].share, -total[1].games, total[0]))
