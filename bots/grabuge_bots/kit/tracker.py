"""Following the public log, to know which shuffle each hidden card came from.

The stock is a queue of packs, each shuffled on its own: what the deal left, then the 13 cards
under each king, or all that a gather swept up. A hand is drawn whole, so it comes from one pack,
or from the end of one and the start of the next.
"""

from collections.abc import Mapping, Sequence

from grabuge_protocol import RANKS, Magazine, Rules
from grabuge_protocol.game.cards import HAND_SIZE, ascending
from grabuge_protocol.game.shuffle import full_pack


class Pack:
    """Cards that were shuffled together."""

    __slots__ = ("cards", "in_stock", "seam", "shown")

    def __init__(self, cards: str, in_stock: int) -> None:
        self.cards = cards
        self.in_stock = in_stock  # how many have yet to be drawn
        self.shown = ""  # those seen since, in a magazine or a hand from this pack alone
        self.seam: Hand | None = None  # the hand that took its last cards and the next pack's first


class Hand:
    """One draw."""

    __slots__ = ("first", "pack", "shown", "size")

    def __init__(self, pack: int, size: int, first: int) -> None:
        self.pack = pack  # an index into the tracker's packs
        self.size = size
        self.first = first  # how many came from `pack`; the others came from the next
        self.shown = ""  # the cards that have left it


class Tracker:
    """What the log says of the hidden cards, read as far as `events`."""

    def __init__(self, rules: Rules) -> None:
        cards = full_pack(rules.decks)
        self.rules = rules
        self.events = 0
        self.whole = True  # false once the log turns out not to be a game from its start
        self.packs = [Pack(cards, len(cards) - 2 * rules.magazine - HAND_SIZE * rules.players)]
        self.hands = [Hand(0, HAND_SIZE, HAND_SIZE) for _ in range(rules.players)]
        self.dealt = [rules.magazine] * 2  # by team, the magazine's cards that are from the deal
        self.dealt_top = ["", ""]  # the highest of those, if the seat has seen it
        self.penalties = ["", ""]  # the cards that lie on it, top first
        self.moved = self.spoke = False  # in this turn
        self._front = 0  # no pack before this one has cards in the stock
        self._face_up = ""  # the cards in the centre and on the tables

    def read(
        self, log: Sequence[str], stop: int, glimpses: Mapping[int, Sequence[Magazine]]
    ) -> None:
        """Read on to `stop`. `glimpses` are the magazines that were seen, by the log's length."""
        for index in range(self.events, stop):
            for team, magazine in enumerate(glimpses.get(index, ())):
                if not self.penalties[team]:
                    self.dealt_top[team] = magazine.top
            seat, _, event = log[index].partition(":")
            try:
                self._follow(int(seat), event)
            except (IndexError, KeyError, ValueError):
                self.whole = False
        self.events = stop

    def _follow(self, seat: int, event: str) -> None:
        if event == "end":
            self.moved = self.spoke = False
        elif event == "say":
            self.spoke = True
        elif event == "gather":
            self.packs.append(Pack(ascending(self._face_up), len(self._face_up)))
            self._face_up = ""
        elif event.startswith("draw"):
            self._draw(seat, int(event[4:]))
        elif len(event) == 4 and event[0] == "t":
            self.moved = True
            self._reach_centre(event[3])
        elif len(event) <= 3 and event[0] in "mhdp" and event[1] in RANKS:
            self.moved = True
            self._show(seat, event[0], event[1])

    def _show(self, seat: int, kind: str, rank: str) -> None:
        team = seat % 2
        if kind != "m":
            hand = self.hands[seat]
            hand.shown += rank
            if hand.first == hand.size:
                self.packs[hand.pack].shown += rank
        elif self.penalties[team]:
            self.penalties[team] = self.penalties[team][1:]
        else:
            self.packs[0].shown += rank
            self.dealt[team] -= 1
            self.dealt_top[team] = ""
        if kind == "p":
            self.penalties[1 - team] = rank + self.penalties[1 - team]
            return
        self._face_up += rank
        if kind != "d":
            self._reach_centre(rank)

    def _reach_centre(self, rank: str) -> None:
        if rank == "K":
            self.packs.append(Pack(RANKS, len(RANKS)))
            for card in RANKS:
                self._face_up = self._face_up.replace(card, "", 1)

    def _draw(self, seat: int, size: int) -> None:
        while not self.packs[self._front].in_stock:
            self._front += 1
        pack = self.packs[self._front]
        self.hands[seat] = hand = Hand(self._front, size, min(size, pack.in_stock))
        pack.in_stock -= hand.first
        if hand.first < size:
            pack.seam = hand
            self.packs[self._front + 1].in_stock -= size - hand.first
