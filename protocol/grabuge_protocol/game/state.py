"""The whole state of a game, and the only implementation of the rules.

The methods follow the order of docs/rules.md, whose numbers the comments use. Piles are strings,
so a copy or a view shares them instead of duplicating them.
"""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn, Self

from grabuge_protocol.errors import GrabugeError, IllegalMoveError, NotAMoveError
from grabuge_protocol.game.cards import BELOW, HAND_SIZE, RANKS, ascending, centre_cards
from grabuge_protocol.game.moves import MOVES, TeamPiles, hand_moves, piles_in_use
from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.shuffle import cut_for_dealer, full_pack, shuffled
from grabuge_protocol.game.view import Magazine, View
from grabuge_protocol.text import quoted

_BY = tuple(f"{seat}:" for seat in range(8))  # How each seat's events begin.
# Each seat's events that need no more than a look-up, which is faster than joining them.
_EVENTS = tuple({move: by + move for move in MOVES} for by in _BY)
_DRAWS = tuple([f"{by}draw{size}" for size in range(HAND_SIZE + 1)] for by in _BY)
_new_tuple = tuple.__new__  # Builds a View in half the time of calling View.


class Result(NamedTuple):
    """How a game ended."""

    winner: int | None  # a team, or None for a draw
    reason: str  # "magazine", "limit", or the kind of fault
    offender: int | None  # the seat at fault
    magazines: tuple[int, int]  # the cards left to teams 0 and 1
    turns: int


class Game:
    """A game in progress, hidden cards and all. Read its attributes; change it with `apply`."""

    __slots__ = (
        "_in_use",
        "_moved",
        "_seed",
        "_shown",
        "_shuffles",
        "_spoke",
        "_tables",
        "centre",
        "hands",
        "idle",
        "log",
        "magazines",
        "phase",
        "piles",
        "result",
        "rules",
        "seat",
        "stock",
        "turn",
    )

    rules: Rules
    seat: int  # the mover
    turn: int
    phase: str
    hands: list[str]  # by seat, ascending
    centre: str  # the top of each pile, ascending
    magazines: list[str]  # by team, top card first
    piles: list[str]  # the table piles, four for each seat in turn, each from bottom to top
    stock: str  # next card first
    idle: int
    log: list[str]  # public events, as `seen` spells them, since this object was made
    result: Result | None
    _seed: int
    _shuffles: int  # how many shuffles have followed the deal
    _moved: bool  # whether a card has moved in this turn
    _spoke: bool  # whether the mover has spoken in this turn
    # Worked out from `magazines` and `piles` when needed, and None once they are out of date:
    _in_use: tuple[TeamPiles, TeamPiles] | None
    _shown: tuple[Magazine, Magazine] | None
    _tables: tuple[tuple[str, ...], ...] | None

    # Setting up

    def __init__(self, rules: Rules, seed: int) -> None:
        """Rules 1 to 4: cut and deal."""
        rules.check()
        players, size = rules.players, rules.magazine
        pack = shuffled(full_pack(rules.decks), seed, "deal")
        starts = range(2 * size, 2 * size + HAND_SIZE * players, HAND_SIZE)
        self.rules = rules
        self.seat = (cut_for_dealer(players, rules.decks, seed) + 1) % players
        self.turn = 1
        self.phase = "play"
        self.hands = [ascending(pack[start : start + HAND_SIZE]) for start in starts]
        self.centre = ""
        self.magazines = [pack[:size], pack[size : 2 * size]]
        self.piles = [""] * (4 * players)
        self.stock = pack[starts.stop :]
        self.idle = 0
        self._start(seed, moved=False, spoke=False)

    @classmethod
    def from_view(
        cls,
        rules: Rules,
        view: View,
        *,
        hands: Sequence[str],
        magazines: Sequence[str],
        stock: str,
        seed: int = 0,
        moved: bool = False,
        spoke: bool = False,
    ) -> Self:
        """The game in which the mover has `view` and the hidden cards are those given.

        `hands` and `magazines` are whole, visible cards included. `seed` decides later shuffles.
        `moved` and `spoke` say whether a card has moved, and the mover has spoken, in this turn.
        """
        game = cls.__new__(cls)
        game.rules = rules
        game.seat, game.turn, game.phase, game.idle = view.seat, view.turn, view.phase, view.idle
        game.hands = [ascending(hand) for hand in hands]
        game.centre = view.centre
        game.piles = [pile for piles in view.tables for pile in piles]
        game.magazines = list(magazines)
        game.stock = stock
        game._start(seed, moved=moved or view.phase == "discard", spoke=spoke)
        if len(hands) != rules.players or game.view() != view:
            raise GrabugeError("the hidden cards don't agree with the view")
        return game

    def _start(self, seed: int, *, moved: bool, spoke: bool) -> None:
        self._seed, self._shuffles, self._moved, self._spoke = seed, 0, moved, spoke
        self.log = []
        self.result = self._in_use = self._shown = self._tables = None

    def copy(self) -> "Game":
        """An independent game in the same state, with an empty `log`."""
        twin = Game.__new__(Game)
        twin.rules = self.rules
        twin.seat = self.seat
        twin.turn = self.turn
        twin.phase = self.phase
        twin.hands = self.hands[:]
        twin.centre = self.centre
        twin.magazines = self.magazines[:]
        twin.piles = self.piles[:]
        twin.stock = self.stock
        twin.idle = self.idle
        twin.log = []
        twin.result = self.result
        twin._seed = self._seed
        twin._shuffles = self._shuffles
        twin._moved = self._moved
        twin._spoke = self._spoke
        twin._in_use = self._in_use
        twin._shown = self._shown
        twin._tables = self._tables
        return twin

    @property
    def dealer(self) -> int:
        """The seat that dealt."""
        return (self.seat - self.turn) % self.rules.players

    @property
    def tables(self) -> tuple[tuple[str, ...], ...]:
        """The table piles by seat, then a to d."""
        if self._tables is None:
            piles = iter(self.piles)
            self._tables = tuple(zip(piles, piles, piles, piles))  # noqa: B905 (twice as fast)
        return self._tables

    def view(self, seat: int | None = None) -> View:
        """What `seat` can see. The default is the mover."""
        if seat is None:
            seat = self.seat
        if self._shown is None:
            even, odd = self.magazines
            self._shown = (Magazine(even[:1], len(even)), Magazine(odd[:1], len(odd)))
        hands = self.hands
        return _new_tuple(
            View,
            (
                seat,
                self.turn,
                self.phase,
                hands[seat],
                self.centre,
                self._shown,
                self._tables or self.tables,
                tuple(map(len, hands)),
                len(self.stock),
                self.idle,
            ),
        )

    # A turn

    def legal_moves(self) -> list[str]:
        """Every move that `apply` accepts, in the order of the `legal` line."""
        return self.legal_text().split()

    def legal_text(self) -> str:
        """The legal moves, each after a space. The referee needs them as text in every request."""
        if self.result:
            return ""
        seat = self.seat
        hand = self.hands[seat]
        plays, discards = hand_moves(hand)
        if self.phase == "discard":
            return discards + " end"
        if self.phase == "penalty":
            return "".join(" p" + rank for rank in dict.fromkeys(hand)) + " decline"
        centre, piles = self.centre, self.piles
        text = " m" if BELOW[self.magazines[seat % 2][0]] in centre else ""
        for below, move in plays:
            if below in centre:
                text += move
        if self._in_use is None:
            self._in_use = piles_in_use(tuple(map(bool, piles)))
        for index, move in self._in_use[seat % 2]:
            if BELOW[piles[index][-1]] in centre:
                text += move
        return text + (discards or " end")

    def apply(self, move: str) -> bool:
        """Make the mover's move, or raise IllegalMoveError and change nothing.

        Returns whether a reply stops here: the move was `m`, made the mover draw or ended the turn.
        """
        try:
            kind, rank, owner, pile = MOVES[move]
        except KeyError:
            raise NotAMoveError(
                f"{quoted(move)} is not a move: moves look like m, h7, t2b, d7a, end, p7 or decline"
            ) from None
        if self.result:
            _refuse(move, "the game is over")
        if self.phase == "penalty":
            return self._choose_penalty(move, kind, rank)
        if kind == "d":
            return self._discard(move, rank, pile)
        if self.phase == "play":
            if kind == "h":
                return self._play_from_hand(move, rank)
            if kind == "m":
                return self._play_from_magazine()
            if kind == "t":
                return self._play_from_table(move, owner, pile)
        if kind == "end":
            return self._say_end()
        if kind == "p" or kind == "decline":
            _refuse(move, "no penalty is on offer")
        _refuse(move, "nothing goes to the centre after a discard")

    def _play_from_hand(self, move: str, rank: str) -> bool:
        seat = self.seat
        hand = self.hands[seat]
        if rank not in hand:
            _refuse(move, f"the hand holds no {rank}")
        self._build(move, rank)
        self.hands[seat] = hand.replace(rank, "", 1)
        self.log.append(_EVENTS[seat][move])
        return self._after_play(rank)

    def _play_from_table(self, move: str, owner: int, pile: int) -> bool:
        if owner >= len(self.hands):
            _refuse(move, f"there is no seat {owner}")
        if (owner - self.seat) % 2:
            _refuse(move, f"seat {owner} is an opponent")
        index = 4 * owner + pile
        cards = self.piles[index]
        if not cards:
            _refuse(move, "that pile is empty")
        rank = cards[-1]
        self._build(move, rank)
        self.piles[index] = cards[:-1]
        self._tables = None
        if cards == rank:
            self._in_use = None
        self.log.append(f"{_BY[self.seat]}{move}{rank}")
        return self._after_play(rank)

    def _play_from_magazine(self) -> bool:
        team = self.seat % 2
        cards = self.magazines[team]
        rank = cards[0]
        self._build("m", rank)
        self.magazines[team] = cards[1:]
        self._shown = None
        self.log.append(f"{_BY[self.seat]}m{rank}")
        if len(cards) == 1:  # Rule 10: nothing follows the winning card.
            self._finish(team, "magazine")
        else:
            self._after_play(rank)
        return True

    def _build(self, move: str, rank: str) -> None:
        """Rule 5. Raising the last of several equal tops keeps the centre in order."""
        below = BELOW[rank]
        if not below:
            self.centre = rank + self.centre
        else:
            lower, found, higher = self.centre.rpartition(below)
            if not found:
                _refuse(move, f"no centre pile shows {'an' if below in 'A8' else 'a'} {below}")
            self.centre = f"{lower}{rank}{higher}"
        self._moved = True

    def _after_play(self, rank: str) -> bool:
        if rank == "K":  # Rule 6
            self.centre = self.centre[:-1]
            self.stock += self._shuffle(RANKS)
        return not self.hands[self.seat] and self._draw()

    def _draw(self) -> bool:
        """Rule 7, for a mover whose hand is empty. Returns whether there was a card to draw."""
        cards = self.stock[:HAND_SIZE]
        if not cards:
            return False
        self.stock = self.stock[HAND_SIZE:]
        self.hands[self.seat] = ascending(cards)
        self.log.append(_DRAWS[self.seat][len(cards)])
        return True

    def _discard(self, move: str, rank: str, pile: int) -> bool:
        """Rule 8."""
        seat = self.seat
        hand = self.hands[seat]
        if rank not in hand:
            _refuse(move, f"the hand holds no {rank}")
        self.hands[seat] = hand.replace(rank, "", 1)
        index = 4 * seat + pile
        if not (cards := self.piles[index]):
            self._in_use = None
        self.piles[index] = cards + rank
        self._tables = None
        self.log.append(_EVENTS[seat][move])
        self._moved = True
        if len(hand) == 1:
            self._draw()
        elif self.rules.discard == "many":
            self.phase = "discard"
            return False
        self._end_turn()
        return True

    def _say_end(self) -> bool:
        """Rule 9."""
        if self.phase == "play" and self.hands[self.seat]:
            _refuse("end", "a seat that holds cards must discard one first")
        self._end_turn()
        return True

    # Winning

    def _end_turn(self) -> None:
        rules = self.rules
        players = len(self.hands)
        self.log.append(_EVENTS[self.seat]["end"])
        if self.turn >= rules.turn_limit:  # Rule 12
            even, odd = map(len, self.magazines)
            self._finish(None if even == odd else int(odd < even), "limit")
            return
        self.idle = 0 if self._moved else self.idle + 1
        if self.idle == players:
            self._gather()
        foul = self._spoke and players > 2
        self.seat = seat = (self.seat + 1) % players
        self.turn += 1
        self._moved = self._spoke = False
        if not self.hands[seat]:
            self._draw()
        self.phase = "penalty" if foul and self.hands[seat] else "play"

    def _gather(self) -> None:
        """Rule 11."""
        cards = centre_cards(self.centre) + "".join(self.piles)
        self.stock += self._shuffle(ascending(cards))
        self.centre = ""
        self.piles = [""] * len(self.piles)
        self._in_use = self._tables = None
        self.idle = 0
        self.log.append(f"{self.seat}:gather")

    def forfeit(self, reason: str) -> None:
        """End the game as a loss for the mover's team, charged to the mover."""
        self._finish(1 - self.seat % 2, reason, offender=self.seat)

    def _finish(self, winner: int | None, reason: str, offender: int | None = None) -> None:
        even, odd = self.magazines
        self.result = Result(winner, reason, offender, (len(even), len(odd)), self.turn)

    # Conferring

    def say(self) -> bool:
        """Rule 13: the mover speaks. Returns whether the table hears it."""
        if self._spoke or self.result:
            return False
        self._spoke = True
        self.log.append(f"{self.seat}:say")
        if self.rules.talk == "forfeit" and self.rules.players > 2:
            self.forfeit("talk")
        return True

    def _choose_penalty(self, move: str, kind: str, rank: str) -> bool:
        """Rule 14."""
        seat = self.seat
        if kind == "p":
            if rank not in self.hands[seat]:
                _refuse(move, f"the hand holds no {rank}")
            self.hands[seat] = self.hands[seat].replace(rank, "", 1)
            self.magazines[1 - seat % 2] = rank + self.magazines[1 - seat % 2]
            self._shown = None
            self._moved = True
        elif kind != "decline":
            _refuse(move, "the penalty must be taken or declined first")
        self.log.append(_EVENTS[seat][move])
        self.phase = "play"
        return not self.hands[seat] and self._draw()

    def _shuffle(self, cards: str) -> str:
        self._shuffles += 1
        return shuffled(cards, self._seed, f"stock {self._shuffles}")


def _refuse(move: str, because: str) -> NoReturn:
    raise IllegalMoveError(f'"{move}" is not legal, because {because}')
