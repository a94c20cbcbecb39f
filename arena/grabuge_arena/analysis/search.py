"""Exact searches over the cards that a seat can see: for a route, and for a safe stop.

A *route* is a line of plays that ends with the team's magazine card. A *safe stop* is a line after
which the opponents have no route from their table piles. A search that returns None has proved
that there is no such line. One that runs out of nodes raises OutOfNodesError, and proves nothing.

Both rest on one fact: a centre pile that takes a rank is good for nothing but a card of that rank.
So the only real choice is which of several equal cards goes there.
"""

from collections import deque
from typing import NamedTuple

from grabuge_protocol import View
from grabuge_protocol.game.cards import BELOW, RANK_ORDER
from grabuge_protocol.game.moves import TABLE_MOVES

Line = tuple[str, ...]
_Play = tuple[str, int]  # a card, and the index of its pile or _HAND

_HAND = -1
_ANY_NUMBER = 1000  # of aces: the centre always has room for one


class OutOfNodesError(Exception):
    """A search gave up."""


class _Cards(NamedTuple):
    """What one team's plays change."""

    hand: str
    centre: str
    piles: tuple[str, ...]


class Search:
    """Searches that share an allowance of `nodes`, so that their answers never depend on time."""

    def __init__(self, nodes: int) -> None:
        self.nodes = nodes
        self._table_routes: dict[tuple[str, tuple[str, ...], str], bool] = {}

    def route(self, view: View) -> Line | None:
        """The moves of a route for the seat, from its hand and its team's table piles.

        A route may empty the hand on its way, but it uses none of the cards that are then drawn.
        """
        start = _Cards(view.hand, view.centre, _piles(view, view.team))
        card = view.magazines[view.team].top
        plays = self._route(start, card)
        return None if plays is None else (*_spelt(_needed(start, card, plays), view), "m")

    def has_table_route(self, view: View, team: int) -> bool:
        """Whether `team` has a route whatever its hands hold."""
        return self._has_table_route(view.centre, _piles(view, team), view.magazines[team].top)

    def safe_stop(self, view: View) -> Line | None:
        """The fewest plays, maybe none, that make a safe stop and show the seat no new card."""
        their_card, their_piles = view.magazines[1 - view.team].top, _piles(view, 1 - view.team)

        def is_safe(centre: str) -> bool:
            return not self._has_table_route(centre, their_piles, their_card)

        start = _Cards(view.hand, view.centre, _piles(view, view.team))
        if is_safe(start.centre):
            return ()
        queue: deque[tuple[_Cards, tuple[_Play, ...]]] = deque([(start, ())])
        seen = {start}
        while queue:
            cards, line = queue.popleft()
            self._spend()
            if not (plays := _plays(cards)):
                continue
            # More centre piles only help the opponents, so those that must stay may settle it.
            staying = cards.centre
            for card in _reach(cards)[1].replace("A", ""):
                staying = staying.replace(BELOW[card], "", 1)
            if not is_safe(staying):
                continue
            for play in plays:
                after, longer = _after(cards, play), (*line, play)
                draws = not after.hand and (view.stock or any(card == "K" for card, _ in longer))
                if after not in seen and not draws:
                    if is_safe(after.centre):
                        return _spelt(longer, view)
                    seen.add(after)
                    queue.append((after, longer))
        return None

    def _has_table_route(self, centre: str, piles: tuple[str, ...], card: str) -> bool:
        """The answer is kept, since each request of a turn leads to much the same centres."""
        key = centre, piles, card
        if key not in self._table_routes:
            self._table_routes[key] = self._route(_Cards("", centre, piles), card) is not None
        return self._table_routes[key]

    def _route(self, start: _Cards, card: str) -> tuple[_Play, ...] | None:
        """Depth first, so the line may hold plays that it doesn't need."""
        steps, held = _steps(start.centre, card), start.hand + "".join(start.piles)
        if not all(step in held for step in steps):
            return None
        if (straight := _straight_route(start, steps)) is not None:
            return straight
        stack: list[tuple[_Cards, tuple[_Play, ...]]] = [(start, ())]
        seen = {start}
        while stack:
            cards, line = stack.pop()
            if BELOW[card] in cards.centre:
                return line
            self._spend()
            plays = _plays(cards)
            for play in _narrowed(plays, cards, card) if len(plays) > 1 else plays:
                if (after := _after(cards, play)) not in seen:
                    seen.add(after)
                    stack.append((after, (*line, play)))
        return None

    def _spend(self) -> None:
        if self.nodes <= 0:
            raise OutOfNodesError
        self.nodes -= 1


def _piles(view: View, team: int) -> tuple[str, ...]:
    return sum(view.tables[team::2], ())


def _steps(centre: str, goal: str) -> str:
    """The ranks that any route must play before `goal`, from the nearest that the centre takes."""
    steps = ""
    while (goal := BELOW[goal]) not in centre:
        steps = goal + steps
    return steps


def _straight_route(cards: _Cards, steps: str) -> tuple[_Play, ...] | None:
    """The steps and nothing else, if the first card to hand serves for each. Most routes are so."""
    tops, piles, line = [pile[-1:] for pile in cards.piles], list(cards.piles), []
    for card in steps:
        if card in tops:
            index = tops.index(card)
            piles[index] = piles[index][:-1]
            tops[index] = piles[index][-1:]
            line.append((card, index))
        elif card in cards.hand:
            line.append((card, _HAND))
        else:
            return None
    return tuple(line)


def _plays(cards: _Cards) -> list[_Play]:
    """The plays worth trying. Of equal cards, a pile's goes first: the hand's stays at hand."""
    hand, centre, piles = cards
    plays = []
    for index, pile in enumerate(piles):
        if pile and BELOW[pile[-1]] in centre:
            hand = hand.replace(pile[-1], "")
            if piles.index(pile) == index:
                plays.append((pile[-1], index))
    return plays + [(card, _HAND) for card in dict.fromkeys(hand) if BELOW[card] in centre]


def _narrowed(plays: list[_Play], cards: _Cards, goal: str) -> list[_Play]:
    """Enough of `plays` to find a route to `goal` if there is one, with the likeliest last."""
    room, free = _reach(cards)
    if not room[goal]:
        return []
    plays.sort(key=lambda play: (RANK_ORDER[play[0]] - RANK_ORDER[goal]) % len(RANK_ORDER))
    for card, source in reversed(plays):
        # With a place for every card of its rank, this play spoils no other.
        if card == "A" or free.count(card) <= cards.centre.count(BELOW[card]):
            return [(card, source)]
    return plays


def _after(cards: _Cards, play: _Play) -> _Cards:
    (hand, centre, piles), (card, source) = cards, play
    if card == "A":
        centre = card + centre
    else:
        lower, _, higher = centre.rpartition(BELOW[card])
        centre = lower + card.replace("K", "") + higher
    if source == _HAND:
        return _Cards(hand.replace(card, "", 1), centre, piles)
    return _Cards(hand, centre, (*piles[:source], piles[source][:-1], *piles[source + 1 :]))


def _reach(cards: _Cards) -> tuple[dict[str, int], str]:
    """Upper bounds: how many cards of each rank the centre could take, and which could come free.

    Each table pile is dug as if no other wanted the same places in the centre.
    """
    hand, centre, piles = cards
    free = hand + "".join([pile[-1:] for pile in piles])
    depths = [len(pile) - 1 for pile in piles]
    while True:
        room, played = {}, _ANY_NUMBER
        for rank, below in BELOW.items():
            room[rank] = places = centre.count(below) + played
            if (played := places and free.count(rank)) > places:
                played = places
        before = len(free)
        for index, pile in enumerate(piles):
            depth = depths[index]
            while depth > 0 and pile.count(pile[depth], depth) <= room[pile[depth]]:
                depths[index] = depth = depth - 1
                free += pile[depth]
        if len(free) == before:
            return room, free


def _needed(start: _Cards, card: str, line: tuple[_Play, ...]) -> tuple[_Play, ...]:
    """The route, less each play that it can do without."""
    for index in reversed(range(len(line))):
        shorter = line[:index] + line[index + 1 :]
        if _is_route(start, card, shorter):
            line = shorter
    return line


def _is_route(cards: _Cards, goal: str, line: tuple[_Play, ...]) -> bool:
    for card, source in line:
        showing = cards.hand if source == _HAND else cards.piles[source][-1:]
        if card not in showing or BELOW[card] not in cards.centre:
            return False
        cards = _after(cards, (card, source))
    return BELOW[goal] in cards.centre


def _spelt(line: tuple[_Play, ...], view: View) -> Line:
    takes = sum(TABLE_MOVES[view.team : view.players : 2], ())
    return tuple(f"h{card}" if source == _HAND else takes[source] for card, source in line)
