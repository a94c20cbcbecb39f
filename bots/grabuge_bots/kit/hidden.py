"""Dealing the cards that a seat can't see, in agreement with all that it has seen.

Each pack's unseen cards are shuffled into the places that the pack still fills. The one doubt
is at a seam, a hand drawn from two packs: a card that left it may have come from either. So each
seam has a few splits, and each pack must supply its part of the splits on both its sides. That
is a chain, which is weighed from the front and sampled from the back.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from math import perm
from random import Random
from typing import NamedTuple

from grabuge_bots.kit.tracker import Hand, Tracker
from grabuge_protocol import RANKS, Game, GrabugeError, Rules, View
from grabuge_protocol.game.cards import HAND_SIZE, ascending, centre_cards
from grabuge_protocol.game.shuffle import full_pack


class _Split(NamedTuple):
    """Which of a seam's known cards came from the earlier pack, and which from the later."""

    earlier: str
    later: str
    weight: float


class _Link(NamedTuple):
    """One way to fill a pack, given the split at its end."""

    weight: float  # of this and all that can come before it
    before: _Split  # the split at its start
    unseen: str


_NO_SEAM = _Split("", "", 1.0)
_MOST_HIDDEN = 10_000  # in a position written by hand, which need not add up


class HiddenCards:
    """All that is known of one position's hidden cards."""

    def __init__(self, tracker: Tracker, view: View) -> None:
        self._view = view
        self._rules = tracker.rules._replace(players=view.players)
        self._moved, self._spoke = tracker.moved, tracker.spoke
        self._tops = [magazine.top for magazine in view.magazines]  # known cards, top first
        # For each pack: its links by the split at its end, how many of its cards
        # are in the stock, and the other seats' hands that begin in it.
        self._chain: list[tuple[dict[_Split, list[_Link]], int, list[tuple[int, int, bool]]]] = []
        if not (_leads_to(tracker, view) and self._weigh(tracker)):
            self._count_only()

    def _weigh(self, tracker: Tracker) -> bool:
        """Build the chain. Returns whether the cards allow any deal."""
        view = self._view
        own = tracker.hands[view.seat]
        dealt_tops = [
            tracker.dealt_top[team] if tracker.penalties[team] else self._tops[team]
            for team in (0, 1)
        ]
        holders: dict[int, list[tuple[int, Hand]]] = {}
        for seat, hand in enumerate(tracker.hands):
            if seat != view.seat and view.hands[seat]:
                holders.setdefault(hand.pack, []).append((seat, hand))
        starts = {_NO_SEAM: 1.0}
        for index, pack in enumerate(tracker.packs):
            shown, seam = pack.shown, pack.seam
            if index == 0:
                shown += "".join(dealt_tops)
            if own.pack == index and own is not seam:
                shown += view.hand
            ends: tuple[_Split, ...] = (_NO_SEAM,)
            if seam:
                known = seam.shown + view.hand if seam is own else seam.shown
                ends = _splits(ascending(known), seam.first, seam.size - seam.first)
            links = _links(pack.cards, shown, tuple(starts.items()), ends)
            if not links:
                return False
            totals = {end: sum(link.weight for link in ways) for end, ways in links.items()}
            scale = max(totals.values())
            starts = {end: total / scale for end, total in totals.items()}
            held = [
                (seat, hand.first if hand is seam else view.hands[seat], hand is seam)
                for seat, hand in holders.get(index, ())
            ]
            self._chain.append((links, pack.in_stock, held))
        self._tops = [tracker.penalties[team] + dealt_tops[team] for team in (0, 1)]
        return True

    def _count_only(self) -> None:
        """With no log that leads to the position, all the cards out of sight are one pack."""
        view = self._view
        self._moved = self._spoke = False
        unseen = full_pack(self._rules.decks)
        tables = "".join(map("".join, view.tables))
        for card in view.hand + centre_cards(view.centre) + tables + "".join(self._tops):
            unseen = unseen.replace(card, "", 1)
        held = [(seat, size, False) for seat, size in enumerate(view.hands) if seat != view.seat]
        wanted = view.stock + sum(size for _, size, _ in held)
        wanted += sum(size - len(top) for top, size in view.magazines)
        # A position written by hand need not add up. Spare cards are left out by `deal`.
        unseen += (RANKS * (wanted // len(RANKS) + 1))[: max(0, wanted - len(unseen))]
        self._chain = [({_NO_SEAM: [_Link(1.0, _NO_SEAM, unseen)]}, view.stock, held)]

    def deal(self, rng: Random, speaking: bool) -> Game:
        """One of the possible games, as likely as the shuffles make it.

        `speaking` says that the open reply holds a `say`, which the log doesn't show yet.
        """
        view = self._view
        random = rng.random  # The only method that gives the same numbers in every Python.
        hands = [""] * view.players
        hands[view.seat] = view.hand
        stock = spare = ""
        end = _NO_SEAM
        for links, in_stock, held in reversed(self._chain):
            _, before, cards = _pick(links[end], random)
            if len(cards) > 1:
                cards = "".join(sorted(cards, key=lambda _: random()))
            stock = cards[:in_stock] + stock
            taken = in_stock
            for seat, size, at_seam in held:
                if at_seam:  # What the later pack had to spare is the rest of this hand.
                    size -= len(end.earlier)
                hands[seat] = cards[taken : taken + size] + (spare if at_seam else "")
                taken += size
            spare, end = cards[taken:], before
        magazines = []
        for top, magazine in zip(self._tops, view.magazines, strict=True):
            below = magazine.size - len(top)
            magazines.append(top + spare[:below])
            spare = spare[below:]
        return Game.from_view(
            self._rules,
            view,
            hands=hands,
            magazines=magazines,
            stock=stock,
            seed=int(random() * 2**53),
            moved=self._moved,
            spoke=self._spoke or speaking,
        )


def _leads_to(tracker: Tracker, view: View) -> bool:
    """Whether the log accounts for the size of each hand, each magazine and the stock."""
    return (
        tracker.whole
        and tuple(hand.size - len(hand.shown) for hand in tracker.hands) == view.hands
        and sum(pack.in_stock for pack in tracker.packs) == view.stock
        and all(
            size == dealt + len(penalties) and penalties[:1] in ("", top)
            for (top, size), dealt, penalties in zip(
                view.magazines, tracker.dealt, tracker.penalties, strict=True
            )
        )
    )


@lru_cache(maxsize=1024)
def _splits(known: str, earlier_size: int, later_size: int) -> tuple[_Split, ...]:
    """Each way that `known` can have come from a hand with so many cards of two packs."""
    weights: dict[tuple[str, str], int] = {}
    for sides in product((0, 1), repeat=len(known)):
        parts = ["", ""]
        for card, side in zip(known, sides, strict=True):
            parts[side] += card
        earlier, later = parts
        if ways := perm(earlier_size, len(earlier)) * perm(later_size, len(later)):
            weights[earlier, later] = weights.get((earlier, later), 0) + ways
    return tuple(_Split(*parts, weight) for parts, weight in weights.items())


@lru_cache(maxsize=1024)  # From one request to the next, only the newest packs change.
def _links(
    cards: str, shown: str, starts: tuple[tuple[_Split, float], ...], ends: tuple[_Split, ...]
) -> dict[_Split, list[_Link]]:
    """For each split that is possible at a pack's end, the ways to have got there."""
    links: dict[_Split, list[_Link]] = {}
    unshown, possible = _take(cards, shown)
    for start, weight in starts if possible else ():
        middle, first_chance = _take(unshown, start.later)
        for end in ends if first_chance else ():
            unseen, last_chance = _take(middle, end.earlier)
            if last_chance:
                link = _Link(weight * first_chance * last_chance * end.weight, start, unseen)
                links.setdefault(end, []).append(link)
    return links


def _take(cards: str, taken: str) -> tuple[str, float]:
    """What is left of `cards`, and the chance that a shuffle of them starts with `taken`."""
    chance = 1.0
    for card in taken:
        if card not in cards:
            return "", 0.0
        chance *= cards.count(card) / len(cards)
        cards = cards.replace(card, "", 1)
    return cards, chance


def _pick(links: list[_Link], random: Callable[[], float]) -> _Link:
    if len(links) > 1:
        point = random() * sum(link.weight for link in links)
        for link in links:
            point -= link.weight
            if point < 0:
                return link
    return links[-1]


def check_position(view: View, rules: Rules) -> None:
    """Raise GrabugeError unless a bot can be asked to move in this hand-written position."""
    rules.check()
    tops = [magazine.top for magazine in view.magazines]
    cards = view.hand + view.centre + "".join(map("".join, view.tables)) + "".join(tops)
    problem = ""
    if not len(view.tables) == view.players == rules.players:
        problem = f"tables and hands must each list {rules.players} seats"
    elif not 0 <= view.seat < view.players:
        problem = f"there is no seat {view.seat}"
    elif view.phase not in ("penalty", "play", "discard"):
        problem = "phase must be penalty, play or discard"
    elif not set(cards) <= set(RANKS):
        problem = f"a card is one of {RANKS}"
    elif view.hand != ascending(view.hand) or view.centre != ascending(view.centre):
        problem = "hand and centre must be in ascending order, ace first"
    elif len(view.hand) != view.hands[view.seat]:
        problem = f"hands must give {len(view.hand)} for seat {view.seat}"
    elif view.stock < 0 or not all(0 <= size <= HAND_SIZE for size in view.hands):
        problem = f"a hand holds 0 to {HAND_SIZE} cards, and the stock 0 or more"
    elif any(len(top) != 1 or size < 1 for top, size in view.magazines):
        problem = "each magazine needs one top card and a count of 1 or more"
    elif view.stock + sum(size for _, size in view.magazines) > _MOST_HIDDEN:
        problem = f"the stock and the magazines may hold at most {_MOST_HIDDEN:,} cards"
    if problem:
        raise GrabugeError(f"not a position to move in: {problem}")
