"""The judge of `planner`, written by hand. Its sums are in hundredths of a magazine card."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from grabuge_bots.search.discards import MISFIT
from grabuge_bots.search.outcome import DRAW, END, MAGAZINE, Outcome
from grabuge_bots.search.plan import Judge
from grabuge_bots.search.plays import team_piles
from grabuge_bots.search.reach import BIT, dig, playable, ranks, wanted, way_to
from grabuge_protocol import Rules, View
from grabuge_protocol.wire.options import OptionValue

# The chance in a hundred that a new hand makes up for this many missing ranks.
_CHANCE = (100, 40, 14, 5, 2, *[0] * 8)


def make_judge(options: Mapping[str, OptionValue], view: View, rules: Rules) -> Judge:
    """Take what can be had, leave the opponents little, and keep the piles in order.

    `options` are the values of `planner`'s options, which are the weights.
    """
    weight = {name: int(value) for name, value in options.items()}
    own, theirs = view.magazines[view.team], view.magazines[1 - view.team]
    their_piles = team_piles(view, view.seat + 1)

    @cache
    def threat(takes: int) -> int:
        missing = way_to(BIT[theirs.top], takes) & ~dig(takes, 0, their_piles)
        chance = _CHANCE[missing.bit_count()] * (3 if theirs.size == 1 else 1)
        return chance * weight["Threat"] // 100

    def worth(outcome: Outcome) -> int:
        kind, hand, centre, piles, _ = outcome
        takes = wanted(centre)
        held = dig(takes, ranks(hand), piles)
        total = weight["HeldRank"] * held.bit_count() - weight["HandCard"] * len(hand)
        total -= sum(map(_disorder, piles)) * weight["Disorder"] // 100
        if kind == MAGAZINE:
            total += 100 + weight["PlayableRank"] * playable(takes, held).bit_count()
            return total - threat(takes) // 2
        chance = _CHANCE[(way_to(BIT[own.top], takes) & ~held).bit_count()]
        if kind == DRAW:
            return total + weight["NewHand"] + chance - threat(takes) // 2
        if kind == END and hand and rules.discard == "many":
            total -= weight["KeptHand"]
        return total + chance * weight["Prospect"] // 100 - threat(takes)

    def judge(outcomes: Sequence[Outcome]) -> list[float]:
        return [theirs.size - own.size + worth(outcome) / 100 for outcome in outcomes]

    return judge


@lru_cache(maxsize=1 << 12)
def _disorder(pile: str) -> int:
    """What it costs that the pile's cards won't come off in the order in which they are needed."""
    return sum(MISFIT[link] for link in zip(pile[1:], pile, strict=False))
