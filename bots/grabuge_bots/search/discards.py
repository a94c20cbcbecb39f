"""Ways to lay a hand on the table: a good first guess, and small changes to any way."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from grabuge_protocol import RANKS
from grabuge_protocol.game.cards import PILES, RANK_ORDER, ascending

# The cards that stay in the hand, and those added to each of the four piles, in the order laid.
Layout = tuple[str, tuple[str, ...]]


def _misfit(card: str, under: str) -> int:
    gap = RANK_ORDER[under] - RANK_ORDER[card]
    if gap < 0:
        return 9 if gap < -3 else 10
    return (2, 0, 4, 5, 6)[gap] if gap < 5 else 7


# How badly a card lies on another, from 0 for a run to 10 for one that buries a near, lower card.
MISFIT = {(card, under): _misfit(card, under) for card in RANKS for under in RANKS}
MISFIT |= {(card, ""): 3 for card in RANKS}


@lru_cache(maxsize=1 << 12)
def first_layout(hand: str, tops: tuple[str, ...], single: bool) -> Layout:
    """The whole hand, high cards first, each where it fits best; or the `single` best fit."""
    added = [""] * len(PILES)
    if single and hand:
        fits = ((card, pile) for card in hand[::-1] for pile in range(len(PILES)))
        card, pile = min(fits, key=lambda fit: MISFIT[fit[0], tops[fit[1]]])
        added[pile] = card
        return hand.replace(card, "", 1), tuple(added)
    showing = list(tops)
    for card in hand[::-1]:
        misfits = [MISFIT[card, top] for top in showing]
        pile = misfits.index(min(misfits))
        showing[pile] = card
        added[pile] += card
    return "", tuple(added)


@lru_cache(maxsize=1 << 10)
def near_layouts(layout: Layout, single: bool) -> tuple[Layout, ...]:
    """The layouts one change away. With a `single` discard, that is all of them."""
    kept, added = layout
    if single:
        return tuple(dict.fromkeys(_lay_one(ascending(kept + "".join(added)), ("",) * len(PILES))))
    near = list(_lay_one(kept, added))
    for pile, cards in enumerate(added):
        for place, card in enumerate(cards):
            rest = _with(added, pile, cards[:place] + cards[place + 1 :])
            near += [(kept, laid) for laid in _lay(card, rest)]
            if any(rest):
                near.append((ascending(kept + card), rest))
    for one, other in combinations(range(len(PILES)), 2):
        near.append((kept, _with(_with(added, one, added[other]), other, added[one])))
    return tuple(dict.fromkeys(near))


def discard_moves(layout: Layout, single: bool) -> tuple[str, ...]:
    """The moves that lay it and end the turn."""
    kept, added = layout
    moves = [f"d{card}{pile}" for pile, cards in zip(PILES, added, strict=True) for card in cards]
    return (*moves, "end") if not moves or (kept and not single) else tuple(moves)


def _lay_one(hand: str, added: tuple[str, ...]) -> Iterator[Layout]:
    for card in hand:
        for laid in _lay(card, added):
            yield hand.replace(card, "", 1), laid


def _lay(card: str, added: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """`card` on each pile: above this turn's other cards there, or beneath them."""
    for pile, cards in enumerate(added):
        yield _with(added, pile, cards + card)
        if cards:
            yield _with(added, pile, card + cards)


def _with(added: tuple[str, ...], pile: int, cards: str) -> tuple[str, ...]:
    return (*added[:pile], cards, *added[pile + 1 :])
