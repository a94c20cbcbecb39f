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
    layers = list(map(_top_down, piles))
    for top, _ in layers:
        held |= top
    before = 0
    while (free := (held + (takes & held)) ^ held | takes) != before:  # `playable`, inlined
        before = free
        for top, beneath in layers:
            if top & free:
                for card in beneath:
                    held |= card
                    if not card & free:
                        break
    return held


@lru_cache(maxsize=1 << 12)
def _top_down(pile: str) -> tuple[int, tuple[int, ...]]:
    top, *beneath = [BIT[card] for card in dict.fromkeys(reversed(pile))] or [0]
    return top, tuple(beneath)
