"""Cards. Suits never matter, so a card is one character and a pile is a string."""

from collections.abc import Iterable

RANKS = "A23456789TJQK"
HAND_SIZE = 5
PILES = "abcd"

RANK_ORDER = {rank: index for index, rank in enumerate(RANKS)}
_order_of = RANK_ORDER.__getitem__

# The centre top that each card goes on. An ace needs "", which every string contains,
# so `BELOW[card] in centre` says whether any card can be played.
BELOW = dict(zip(RANKS, ("", *RANKS[:-1]), strict=True))


def ascending(cards: Iterable[str]) -> str:
    """Sort cards, ace low."""
    return "".join(sorted(cards, key=_order_of))


def centre_cards(centre: str) -> str:
    """All the cards in the centre piles that show these tops."""
    return "".join(RANKS[: RANK_ORDER[top] + 1] for top in centre)
