"""Every position that the mover can reach by playing to the centre, up to the next hidden card.

A Game is too heavy to copy for each node, so a Node holds only what these plays change. A property
test holds the two together.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

from grabuge_bots.search.reach import BIT, dig, playable, ranks, wanted, way_to
from grabuge_protocol import RANKS, View
from grabuge_protocol.game.cards import BELOW
from grabuge_protocol.game.moves import TABLE_MOVES

# The hand, the centre, the team's table piles (the mover's four first) and the size of the stock.
# Plain tuples, since making and hashing them is most of the search.
Node = tuple[str, str, tuple[str, ...], int]
Line = tuple[str, ...]

_ABOVE = {below: card for card, below in BELOW.items()}
_LAYER_SHARE = 6  # Each layer may take this fraction of the nodes that are left.
_HUNT_FACTOR = 8  # A node of the hunt is never judged, so it is this much cheaper.


def team_piles(view: View, seat: int) -> tuple[str, ...]:
    """The table piles of `seat`, then those of its partners in their order of play."""
    tables = view.tables[seat:] + view.tables[:seat]
    return tuple(pile for piles in tables[::2] for pile in piles)


@lru_cache(maxsize=1 << 14)
def build(centre: str, card: str) -> str:
    """The centre after `card`, which must fit."""
    if card == "A":
        return card + centre
    lower, _, higher = centre.rpartition(BELOW[card])
    return lower + card.replace("K", "") + higher


def recycled(card: str) -> int:
    """How many cards go back to the stock when `card` is played."""
    return len(RANKS) if card == "K" else 0


@lru_cache(maxsize=1 << 12)
def _fits(centre: str) -> dict[str, tuple[str, int]]:
    cards = ["A", *[_ABOVE[top] for top in centre]]
    return {card: (build(centre, card), recycled(card)) for card in cards}


class Plays:
    """The plays from one view. `lines` has the moves that lead to each position found."""

    def __init__(self, view: View) -> None:
        seats = [(view.seat + step) % view.players for step in range(0, view.players, 2)]
        self._takes = [move for seat in seats for move in TABLE_MOVES[seat]]
        self._card = view.magazines[view.team].top
        self._below = BELOW[self._card]
        self._root: Node = (view.hand, view.centre, team_piles(view, view.seat), view.stock)
        self.lines: dict[Node, Line] = {self._root: ()}

    def explore(self, nodes: int, late: Callable[[], bool]) -> None:
        """Go one card deeper at a time. Transpositions meet in one layer, and merge there."""
        layer = self.lines.copy()
        whole = True
        while layer:
            found: dict[Node, Line] = {}
            for node, line in layer.items():
                for move, child in self._children(node):
                    if child not in found:
                        found[child] = (*line, move)
            width = 1 if late() else max(1, (nodes - len(self.lines)) // _LAYER_SHARE)
            if len(found) > width:
                found = {node: found[node] for node in self._most_promising(found)[:width]}
                whole = False
            self.lines.update(found)
            layer = found
        if not whole and not any(self._below in node[1] for node in self.lines):
            self._hunt(nodes * _HUNT_FACTOR, late)

    def _children(self, node: Node) -> Iterator[tuple[str, Node]]:
        hand, centre, piles, stock = node
        # A line stops once the magazine card fits: whatever could be played before it can be
        # played after it, knowing the next one.
        if self._below in centre or (stock and not hand):
            return
        fits = _fits(centre)
        for card in hand:
            if card in fits:
                built, back = fits[card]
                yield "h" + card, (hand.replace(card, "", 1), built, piles, stock + back)
        for index, pile in enumerate(piles):
            # Of two partners' piles that are alike, either will do. So with two of one's own.
            if pile and pile[-1] in fits and piles.index(pile, 0 if index < 4 else 4) == index:
                built, back = fits[pile[-1]]
                left = (*piles[:index], pile[:-1], *piles[index + 1 :])
                yield self._takes[index], (hand, built, left, stock + back)

    def _most_promising(self, layer: dict[Node, Line]) -> list[Node]:
        """Best first, but one node for each hand and centre before any gets a second."""
        taken: dict[tuple[str, str], int] = {}
        turns = {}
        for node in sorted(layer, key=self._promise):
            turns[node] = taken[node[:2]] = taken.get(node[:2], 0) + 1
        return sorted(turns, key=turns.__getitem__)

    def _promise(self, node: Node) -> tuple[int, int, int]:
        hand, centre, piles, _ = node
        takes = wanted(centre)
        held = dig(takes, ranks(hand), piles)
        way = way_to(BIT[self._card], takes)
        missing = (way & ~held).bit_count()
        stuck = (ranks(hand) & ~playable(takes, held)).bit_count()
        return missing, len(hand) + stuck + (0 if missing else way.bit_count()), -held.bit_count()

    def _hunt(self, nodes: int, late: Callable[[], bool]) -> None:
        """Look for a route to the magazine card that a narrowed layer dropped, depth first.

        Only positions from which `dig` sees no route are skipped, and those have none.
        """
        stack: list[tuple[Node, Line]] = [(self._root, ())]
        seen: set[Node] = set()
        while stack and len(seen) < nodes and not late():
            node, line = stack.pop()
            if self._below in node[1]:
                self.lines[node] = line
                return
            fresh = []
            for move, child in self._children(node):
                if child not in seen:
                    seen.add(child)
                    if not (promise := self._promise(child))[0]:
                        fresh.append((promise, child, (*line, move)))
            stack += [entry[1:] for entry in sorted(fresh, reverse=True)]
