"""An outcome as the network sees it: a row of small whole numbers.

A row describes the side that moves next and then the side that waits, so "I draw and play on" and
"the opponents start their turn" teach the same weights. It is joined from cached pieces of bytes,
since the outcomes of one search differ in only a few of them.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from grabuge_bots.search.outcome import END, MAGAZINE, Outcome
from grabuge_bots.search.plays import team_piles
from grabuge_bots.search.reach import BIT, dig, playable, ranks, wanted, way_to
from grabuge_protocol import RANKS, Rules, View
from grabuge_protocol.game.cards import HAND_SIZE, RANK_ORDER, centre_cards
from grabuge_protocol.game.rules import TABLE_SIZES

Rows = NDArray[np.uint8]

_DEPTH = 4  # Deeper cards are left out, so a very tall pile looks like any other.
_GAPS = (0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 7, 8)  # classes of the step up to the card beneath
_SHAPE = 2 * 9 + 4  # a pile's top link and its lower links by class, and its height
_TALLY = 3 * 13 + _SHAPE  # after its cards by rank: on top, second, and lower
_WINDOW = range(-5, 3)  # the ranks around a magazine card that are repeated, counted from it

# Some piles: their counts, a byte each so that they add up; and their ranks that lie in a run from
# the top, in rising order from the top, and among the top two.
_Piles = tuple[int, int, int, int]


class Encoder:
    """Encodes the outcomes of one view."""

    def __init__(self, view: View, rules: Rules) -> None:
        self._own, self._theirs = view.magazines[view.team], view.magazines[1 - view.team]
        self._their_piles = team_piles(view, view.seat + 1)
        self._their_cards = view.hands[(view.seat + 1) % view.players]
        self._setting = unseen_levels(view, rules) + bytes(
            [*(rules.players == n for n in TABLE_SIZES), rules.discard == "one"]
        )
        self._scenes: dict[tuple[str, str, int], tuple[int, bytes, bytes]] = {}

    def rows(self, outcomes: Sequence[Outcome]) -> Rows:
        """A row for each outcome, which `widen` turns into the network's input."""
        pieces: list[bytes] = []
        top, size = self._own
        for kind, hand, centre, piles, stock in outcomes:
            drawn = 0 if hand else stock if stock < HAND_SIZE else HAND_SIZE
            key = kind, centre, stock - drawn
            takes, theirs, rest = self._scenes.get(key) or self._scene(*key)
            if kind == END:
                pieces += theirs, _side(top, size, hand, drawn, piles, takes, False), rest
            elif kind == MAGAZINE:
                pieces += _side("", size - 1, hand, drawn, piles, takes, True), theirs, rest
            else:
                pieces += _side(top, size, hand, drawn, piles, takes, True), theirs, rest
        return np.frombuffer(b"".join(pieces), np.uint8).reshape(len(outcomes), -1)

    def leads(self, outcomes: Sequence[Outcome]) -> list[int]:
        """For each outcome, how many fewer magazine cards this team has than the other."""
        lead = self._theirs.size - self._own.size
        return [lead + (outcome[0] == MAGAZINE) for outcome in outcomes]

    def _scene(self, kind: str, centre: str, stock: int) -> tuple[int, bytes, bytes]:
        """The parts of a row that the mover's own cards don't change."""
        takes = wanted(centre)
        own, theirs = self._own, self._theirs
        cards = self._their_cards or min(HAND_SIZE, stock)
        side = _side(*theirs, "", cards, self._their_piles, takes, kind == END)
        if kind == END:
            race = _race(theirs.top, own.top, theirs.size - own.size)
        elif kind == MAGAZINE:
            race = _race("", theirs.top, own.size - 1 - theirs.size)
        else:
            race = _race(own.top, theirs.top, own.size - theirs.size)
        scene = takes, side, _centre(centre) + self._setting + _stock(stock) + race
        self._scenes[kind, centre, stock] = scene
        return scene


def _side(
    card: str, size: int, hand: str, hidden: int, piles: tuple[str, ...], takes: int, moves: bool
) -> bytes:
    """One team. The first four piles and the hand are those of its seat in question."""
    own, flow, rising, shallow = _piles(piles[:4])
    tally, partners_flow, partners_rising, partners_shallow = _partners_piles(piles[4:])
    in_hand = ranks(hand)
    flow |= partners_flow | in_hand
    shallow |= partners_shallow | in_hand
    # The centre will change before the waiting side can dig, so it gets the cheaper estimate.
    dug = (dig(takes, in_hand, piles) if moves else rising | partners_rising) | in_hand
    return b"".join(
        (
            rank_flags(flow),
            rank_flags(dug),
            _counts(hand),
            (own + tally).to_bytes(_TALLY, "little"),
            (own >> 8 * (_TALLY - _SHAPE)).to_bytes(_SHAPE, "little"),
            _spread(takes, dug),
            _prospects(card, takes, flow, shallow, dug),
            _hand(hand, takes, dug) if hand else _no_hand(hidden),
            _magazine(card, size),
        )
    )


def _piles(piles: tuple[str, ...]) -> _Piles:
    tally = flow = rising = shallow = 0
    for pile in piles:
        counts, run, rise, near = _pile(pile[-_DEPTH:])
        tally += counts
        flow |= run
        rising |= rise
        shallow |= near
    return tally, flow, rising, shallow


_partners_piles = lru_cache(maxsize=1 << 8)(_piles)  # Discards never change these.


@cache
def _pile(pile: str) -> _Piles:
    order = [RANK_ORDER[card] for card in reversed(pile)]
    counts = 1 << 8 * (_TALLY - 4 + min(len(pile), 3))
    run = rising = 0
    for depth, rank in enumerate(order):
        counts += 1 << 8 * (13 * min(depth, 2) + rank)
        if depth:
            counts += 1 << 8 * (39 + 9 * (depth > 1) + _GAPS[rank - order[depth - 1]])
        if run.bit_count() == depth and rank == order[0] + depth:
            run |= 1 << rank
        if rising.bit_count() == depth and rising < 1 << rank:
            rising |= 1 << rank
    return counts, run, rising, ranks(pile[-2:])


@lru_cache(maxsize=1 << 12)
def _spread(takes: int, dug: int) -> bytes:
    """The ranks that could be played, and how many with one lucky card or two in each run."""
    free = playable(takes, dug)
    lucky = playable(takes, dug | free)
    counts = lucky.bit_count() // 2, playable(takes, dug | lucky).bit_count() // 2
    return rank_flags(free) + _sizes(free.bit_count(), *counts, dug.bit_count() // 2)


@lru_cache(maxsize=1 << 10)
def _prospects(card: str, takes: int, flow: int, shallow: int, dug: int) -> bytes:
    """What lies between the centre and the magazine card."""
    if not card:
        return bytes(33)
    bit = BIT[card]
    way = way_to(bit, takes)
    return _route(
        way.bit_count(),
        (way & ~flow).bit_count(),
        (way & ~shallow).bit_count(),
        (way & ~dug).bit_count(),
        RANK_ORDER[card] - (bit - 1 & ~flow).bit_length(),  # the end of any route that it holds
    )


@cache
def _route(length: int, *counts: int) -> bytes:
    return one_hot(length, 9) + b"".join([one_hot(count, 6) for count in counts])


@cache
def _sizes(free: int, *counts: int) -> bytes:
    return one_hot(free, 14) + bytes([free // 2, *counts])


@lru_cache(maxsize=1 << 12)
def _hand(hand: str, takes: int, dug: int) -> bytes:
    """How near the hand is to being played out."""
    free, alone = playable(takes, dug), playable(takes, ranks(hand))
    ways = 0
    for card in hand:
        ways |= way_to(BIT[card], takes)
    stuck = [sum(not BIT[card] & mask for card in hand) for mask in (free, alone)]
    counts = len(hand) - 1, *stuck, (ways & ~dug).bit_count()
    return b"".join([one_hot(count, 5) for count in counts]) + bytes(6)


@cache
def _no_hand(hidden: int) -> bytes:
    return bytes(4 * 5) + one_hot(hidden, 6)


@cache
def _stock(size: int) -> bytes:
    return bytes([size < n for n in (1, 5, 10, 20, 40)])


@cache
def _magazine(card: str, size: int) -> bytes:
    return _counts(card) + bytes([not card, *(size <= n for n in (1, 2, 3, 5, 8, 12, 16))])


@lru_cache(maxsize=1 << 12)
def _centre(centre: str) -> bytes:
    doubled = "".join(top for top in centre if centre.count(top) > 1)
    return rank_flags(wanted(centre)) + rank_flags(wanted(doubled)) + one_hot(len(centre), 8)


@lru_cache(maxsize=1 << 12)
def _race(moving: str, waiting: str, behind: int) -> bytes:
    """The two magazines side by side. It ends with their ranks, for `widen`."""
    tops = [RANK_ORDER.get(card, 13) for card in (moving, waiting)]
    apart = _counts(RANKS[tops[1] - tops[0]] if moving else "")
    lead = [*(behind >= n for n in (1, 3, 6)), *(behind <= -n for n in (1, 3, 6))]
    return apart + bytes([*lead, *tops])


def unseen_levels(view: View, rules: Rules) -> bytes:
    """How common each rank is among the hidden cards: 2 is the average."""
    shown = view.hand + centre_cards(view.centre) + "".join(map("".join, view.tables))
    shown += view.magazines[0].top + view.magazines[1].top
    copies = 4 * rules.decks
    left = [max(0, copies - seen) for seen in map(shown.count, RANKS)]
    total = sum(left) or 1
    return bytes([min(5, (26 * count + total // 2) // total) for count in left])


@cache
def rank_flags(mask: int) -> bytes:
    """A set of ranks as 13 inputs."""
    return bytes([mask >> rank & 1 for rank in range(13)])


@cache
def _counts(cards: str) -> bytes:
    return bytes(map(cards.count, RANKS))


@cache
def one_hot(count: int, size: int) -> bytes:
    """`size` inputs, of which the one at `count`, or else the last, is 1."""
    return bytes([min(count, size - 1) == place for place in range(size)])


def windows(starts: Sequence[int]) -> NDArray[np.intp]:
    """For each rank of a magazine card, the columns of the ranks around it."""
    return np.array(
        [[start + (top + step) % 13 for start in starts for step in _WINDOW] for top in range(14)]
    )


_SIDE = len(_side("", 1, "", 0, (), 1, True))
# Each side's runs, dug ranks, hand, tops and second cards; what the centre takes; the unseen cards.
_AROUND = windows(
    [side + 13 * channel for side in (0, _SIDE) for channel in range(5)]
    + [2 * _SIDE, 2 * _SIDE + len(_centre(""))]
)


def widen(rows: Rows) -> Rows:
    """The network's input: each row, then its parts around either magazine card.

    With those, a lesson about "the rank just below theirs" holds whatever their card is.
    """
    count, width = rows.shape
    tops = rows[:, -2:]
    columns = _AROUND[tops] + np.arange(0, count * width, width)[:, None, None]
    around = rows.take(columns) * (tops < 13)[:, :, None]
    return np.concatenate([rows[:, :-2], around.reshape(count, -1)], axis=1)


ROW = 2 * _SIDE + len(_centre("")) + len(RANKS) + len(TABLE_SIZES) + 1
ROW += len(_stock(0) + _race("", "A", 0))
INPUTS = ROW - 2 + 2 * _AROUND.shape[1]
