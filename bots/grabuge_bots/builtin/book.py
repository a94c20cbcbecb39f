"""The bot that plays the encyclopedia's advice, one card at a time and with no search."""

from collections.abc import Mapping

from grabuge_bots.kit.bot import Bot
from grabuge_bots.kit.request import Request
from grabuge_protocol import RANKS, Option, View
from grabuge_protocol.game.cards import BELOW, PILES, RANK_ORDER
from grabuge_protocol.game.moves import MOVES

# Each maxim is an option, so that the arena can say what it is worth. Without Runs it lays on its
# shortest pile, without Shed it discards one card, and without HandFirst it prefers the table card.
# The advice to draw before playing from the table is no choice here, since drawing is automatic.
MAXIMS = {
    "Runs": "build each table pile as a run, lowest on top, or from one rank",
    "HoldAce": "hold back an ace that would lead the opponents to a low magazine card",
    "AceLast": "keep for last an ace that nothing follows",
    "Help": "help the opponents if that empties the hand",
    "Shed": "discard the whole hand",
    "HandFirst": "prefer a hand card to the same rank on the table",
    "OpenWay": "prefer the table card if that opens the way for the magazine",
}
_LOW_CARDS = "234"


class BookBot(Bot):
    """Follows the maxims. Where one is switched off, it does the plain opposite."""

    name = "book"
    options = tuple(Option.check(maxim, True) for maxim in MAXIMS)

    def choose(self, request: Request) -> str | list[str]:
        view, legal, follows = request.view, request.legal, request.options
        if view.phase == "penalty":
            return "p" + max(view.hand, key=lambda card: len(_way_to(card, view.centre)))
        if legal[0] == "m":
            return "m"
        plays = [move for move in legal if move[0] in "ht"]
        if plays and _holds_aces(view, follows):
            plays = [move for move in plays if _card(view, move) != "A"]
        if plays:
            return _choose_play(view, plays, follows)
        return _discards(view, follows) if view.hand else "end"


def _card(view: View, play: str) -> str:
    _, rank, seat, pile = MOVES[play]
    return rank or view.tables[seat][pile][-1]


def _way_to(card: str, centre: str) -> str:
    """The ranks that must go to the centre before `card` can."""
    lower = RANKS[: RANK_ORDER[card]]
    return lower[max((lower.find(top) for top in centre), default=-1) + 1 :]


def _team_piles(view: View) -> list[str]:
    return [pile for piles in view.tables[view.team :: 2] for pile in piles if pile]


def _holds_aces(view: View, follows: Mapping[str, object]) -> bool:
    own, theirs = view.magazines[view.team].top, view.magazines[1 - view.team].top
    at_hand = view.hand + own + "".join(pile[-1] for pile in _team_piles(view))
    # With no stock left, a card held back could stall the table.
    if not view.stock or set(RANKS[: RANK_ORDER[own]]) <= set(at_hand):
        return False
    last = set(view.hand) == {"A"}
    helps = (
        theirs in _LOW_CARDS
        and BELOW[theirs] not in view.centre
        and not set(RANKS[: RANK_ORDER[theirs] + 1]) <= set(at_hand)
    )
    if helps and follows["HoldAce"]:
        return not (last and follows["Help"])
    return bool(follows["AceLast"]) and "A" in view.hand and "2" not in at_hand and not last


def _choose_play(view: View, plays: list[str], follows: Mapping[str, object]) -> str:
    way = _way_to(view.magazines[view.team].top, view.centre)
    at_hand = view.hand + "".join(pile[-1] for pile in _team_piles(view))

    def merit(play: str) -> tuple[bool, bool, bool, bool]:
        kind, _, seat, pile = MOVES[play]
        card = _card(view, play)
        under = view.tables[seat][pile][-2:-1] if kind == "t" else ""
        opens = bool(under) and under in way and under not in at_hand
        return (
            opens and bool(follows["OpenWay"]),
            card in way,
            (kind == "h") == follows["HandFirst"],
            BELOW.get(under) == card,
        )

    return max(plays, key=merit)


def _discards(view: View, follows: Mapping[str, object]) -> list[str]:
    cards = view.hand[::-1]
    if not follows["Shed"]:
        cards = cards[0]
    elif follows["AceLast"] and cards[0] != "A" and view.hand[0] == "A":
        cards = cards[:-1]
    piles = list(view.tables[view.seat])
    moves = []
    for card in cards:
        if follows["Runs"]:
            pile = min(piles, key=lambda pile: (_misfit(card, pile), len(pile)))
        else:
            pile = min(piles, key=len)
        index = piles.index(pile)
        piles[index] += card
        moves.append(f"d{card}{PILES[index]}")
    return [*moves, "end"]


def _misfit(card: str, pile: str) -> int:
    """How badly `card` continues `pile`: a run, a pair, a new pile, a gap, then a blockage."""
    if not pile:
        return 2
    gap = RANK_ORDER[pile[-1]] - RANK_ORDER[card]
    return {1: 0, 0: 1}.get(gap, 1 + gap if gap > 0 else 20 - gap)
