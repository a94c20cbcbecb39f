"""How far a team can build, estimated without a search.

A set of ranks is a bit mask, ace lowest, so following every run at once is one addition.
"""

from collections.abc import Sequence
from functools import lru_cache

from grabuge_protocol import RANKS

BIT = {rank: 1 << index for index, rank in enumerate(RANKS)}
ALL_RANKS = (1 << len(RANKS)) - 1


@lru_cache(maxsize=1 << 14)
def ranks(cards: str) -> int:
    """The set of ranks among `cards`."""
    return sum(BIT[card] for card in set(cards))


def wanted(centre: str) -> int:
    """The ranks that the centre takes now."""
    return ranks(centre) << 1 | 1


def way_to(card: int, takes: int) -> int:
    """The ranks that must be played before `card`, from the nearest that the centre `takes`."""
    return card - (1 << (takes & (2 * card - 1)).bit_length() - 1)


def playable(takes: int, held: int) -> int:
    """The ranks that the centre could be brought to take, by playing ranks that are `held`."""
    return ((held + (takes & held)) ^ held | takes) & ALL_RANKS


def dig(takes: int, held: int, piles: Sequence[str]) -> int:
    """`held`, with every rank that shows in `piles` or could be uncovered there.

    It lets a card, or a centre pile, serve twice. So it may overstate, and never understates.
    """
    covered = []
    for pile in piles:
        if pile:
            held |= (top := BIT[pile[-1]])
            covered.append((top, pile))
    before = 0
    while (free := (held + (takes & held)) ^ held | takes) != before:  # `playable`, inlined
        before = free
        for top, pile in covered:
            if top & free:
                for card in pile[-2::-1]:
                    held |= (bit := BIT[card])
                    if not bit & free:
                        break
    return held
