"""The inputs that `master` has beyond those of features.py, made in the same way.

They look deeper into the piles, tell a seat's own piles from its partners', and say which cards
the side to move must find in its hand to reach its magazine card.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from grabuge_bots.learned.features import Rows, one_hot, rank_flags, unseen_levels, windows
from grabuge_bots.search.outcome import END, MAGAZINE, Outcome
from grabuge_bots.search.plays import team_piles
from grabuge_bots.search.reach import ALL_RANKS, BIT, dig, playable, ranks, wanted, way_to
from grabuge_protocol import Rules, View
from grabuge_protocol.game.cards import HAND_SIZE, RANK_ORDER

_DEPTH = 8
_CHANNELS = 8  # A side's inputs begin with this many rows of 13, one input for each rank.
_THIRD, _DEEP, _IN_RUN, _UNDER_HIGHER, _TOP = (8 * 13 * channel for channel in range(5))
_UNKNOWN = 13  # the rank of a magazine card that is not yet turned up


class DetailEncoder:
    """Encodes the outcomes of one view."""

    def __init__(self, view: View, rules: Rules) -> None:
        self._own, self._theirs = view.magazines[view.team], view.magazines[1 - view.team]
        self._their_piles = team_piles(view, view.seat + 1)
        self._hands = view.hands[view.seat :] + view.hands[: view.seat]
        self._unseen = unseen_levels(view, rules)
        self._scenes: dict[tuple[str, str, int], tuple[int, bytes, bytes]] = {}
        self._their_sides: dict[tuple[int, bool], bytes] = {}

    def inputs(self, outcomes: Sequence[Outcome]) -> Rows:
        """A row for each outcome: both sides, the rest, and each side's ranks around its card."""
        pieces: list[bytes] = []
        top, size = self._own
        for kind, hand, centre, piles, stock in outcomes:
            key = kind, centre, stock if hand else max(0, stock - HAND_SIZE)
            takes, theirs, rest = self._scenes.get(key) or self._scene(*key)
            if kind == END:
                pieces += theirs, self._side(top, size, hand, piles, takes, False), rest
            elif kind == MAGAZINE:
                pieces += self._side("", size - 1, hand, piles, takes, True), theirs, rest
            else:
                pieces += self._side(top, size, hand, piles, takes, True), theirs, rest
        rows = np.frombuffer(b"".join(pieces), np.uint8).reshape(len(outcomes), -1)
        cards = rows[:, -2:]
        columns = _AROUND[[0, 1], cards] + np.arange(0, rows.size, rows.shape[1])[:, None, None]
        around = rows.take(columns) * (cards != _UNKNOWN)[:, :, None]
        return np.concatenate([rows[:, :-2], around.reshape(len(rows), -1)], axis=1)

    def _scene(self, kind: str, centre: str, stock: int) -> tuple[int, bytes, bytes]:
        """The parts of a row that the mover's own cards don't change. They end with the cards."""
        takes, ends = wanted(centre), kind == END
        cards = [RANK_ORDER[self._own.top], RANK_ORDER[self._theirs.top]]
        behind = self._own.size - self._theirs.size
        if kind == MAGAZINE:
            cards[0], behind = _UNKNOWN, behind - 1
        elif ends:
            cards, behind = cards[::-1], -behind
        rest = _race(stock, behind) + _later_hands(self._hands[ends + 1 : ends + 4]) + bytes(cards)
        if (takes, ends) not in self._their_sides:
            side = self._side(*self._theirs, "", self._their_piles, takes, ends)
            self._their_sides[takes, ends] = side
        scene = self._scenes[kind, centre, stock] = takes, self._their_sides[takes, ends], rest
        return scene

    def _side(
        self, card: str, size: int, hand: str, piles: tuple[str, ...], takes: int, moves: bool
    ) -> bytes:
        """One team. The first four piles and the hand are those of its seat in question."""
        counts, in_order = _partners_piles(piles[4:])
        for pile in piles[:4]:
            more, rising = _pile(pile[-_DEPTH:])
            counts += more
            in_order |= rising
        in_hand = ranks(hand)
        dug = dig(takes, in_hand, piles)
        outs = bytes(10)
        if moves:
            if card:
                outs = self._outs(way_to(BIT[card], takes), takes, dug, piles)
            dug = dig(takes, dug | playable(takes, dug), piles)  # with a lucky card for each run
        return b"".join(
            (
                counts.to_bytes(5 * 13, "little"),
                rank_flags(in_order & ALL_RANKS | in_hand),
                rank_flags(dug),
                _walks(card, takes, in_order, in_hand, dug),
                outs,
                _size(size),
            )
        )

    def _outs(self, way: int, takes: int, dug: int, piles: tuple[str, ...]) -> bytes:
        """The ranks that would each complete the `way` alone, and those that leave one missing."""
        outs = unseen = halves = 0
        useful = playable(takes, dug) & ~dug if way & ~dug else 0
        for rank in _members(useful):
            missing = (way & ~dig(takes, dug | 1 << rank, piles)).bit_count()
            outs += not missing
            unseen += 0 if missing else self._unseen[rank]
            halves += missing == 1
        needed = 0 if not way & ~dug else 1 if outs else 2 if halves else 3
        return one_hot(needed, 4) + one_hot(outs, 4) + bytes([unseen, halves])


@lru_cache(maxsize=1 << 14)
def _pile(pile: str) -> tuple[int, int]:
    """A pile's counts, a byte each so that they add up, and the ranks that come off it in order.

    The ranks are 13 sets of 13 bits: set `n` has those that a run from rank `n` could take.
    """
    order = [RANK_ORDER[card] for card in reversed(pile)]
    counts = rising = 0
    for depth, rank in enumerate(order):
        unit = 1 << 8 * rank
        if depth == 0:
            counts += unit << _TOP
        elif depth >= 4:
            counts += unit << _DEEP
        else:
            counts += (unit << _THIRD) * (depth == 2)
            counts += (unit << _IN_RUN) * (rank == order[depth - 1] + 1)
            counts += (unit << _UNDER_HIGHER) * (rank < order[depth - 1])
        if rising.bit_count() == depth and rising < 1 << rank:
            rising |= 1 << rank
    return counts, sum(rising << 13 * start for start in range(order[0] + 1)) if pile else 0


@lru_cache(maxsize=1 << 8)
def _partners_piles(piles: tuple[str, ...]) -> tuple[int, int]:
    """As `_pile`, but their tops are not counted."""
    counts = in_order = 0
    for pile in piles:
        more, rising = _pile(pile[-_DEPTH:])
        counts += more
        in_order |= rising
    return counts & (1 << _TOP) - 1, in_order


@lru_cache(maxsize=1 << 10)
def _walks(card: str, takes: int, in_order: int, in_hand: int, dug: int) -> bytes:
    """How far each centre pile could go without digging, and what runs to `card` would lack."""
    reached = 0
    for start in _members(takes):
        reached |= playable(1 << start, in_order >> 13 * start & ALL_RANKS | in_hand)
    spread = rank_flags(reached) + one_hot(reached.bit_count() // 2, 7)
    if not card:
        return spread + bytes(4 * 6)
    rank, way = RANK_ORDER[card], way_to(BIT[card], takes)
    for start in rank - way.bit_count(), max(0, rank - 3), max(0, rank - 6):
        missing = BIT[card] - (1 << start) & ~(in_order >> 13 * start | in_hand)
        spread += one_hot(missing.bit_count(), 6)
    return spread + one_hot((way & ~dug).bit_count(), 6)


@cache
def _members(mask: int) -> tuple[int, ...]:
    return tuple(rank for rank in range(13) if mask >> rank & 1)


@cache
def _size(size: int) -> bytes:
    return bytes([size <= n for n in (4, 6, 7, 9, 10, 11, 14, 18, 22, 30)])


@lru_cache(maxsize=1 << 10)
def _race(stock: int, behind: int) -> bytes:
    stocks = [stock < n for n in (3, 7, 13, 16, 25, 30, 50, 60, 75, 90)]
    return bytes(stocks + [sign * behind >= n for sign in (1, -1) for n in (2, 4, 5, 8, 11)])


@cache
def _later_hands(sizes: tuple[int, ...]) -> bytes:
    """Whether each of three seats holds no cards, some, or a whole hand."""
    return b"".join(one_hot((n > 0) + (n == HAND_SIZE), 3) for n in sizes).ljust(9, b"\0")


_SIDE = 13 * _CHANNELS + 7 + 4 * 6 + 10 + len(_size(0))
# For each side and each rank of its magazine card, the columns of the ranks around that card.
_AROUND = np.array([windows(range(side, side + 13 * _CHANNELS, 13)) for side in (0, _SIDE)])
DETAILS = 2 * _SIDE + len(_race(0, 0) + _later_hands(())) + 2 * _AROUND.shape[2]
