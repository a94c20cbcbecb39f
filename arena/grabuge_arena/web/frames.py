"""A game as a list of events, for a viewer that knows no rules.

The table is a set of named places. Each holds a string of cards from bottom to top, with `?` for a
card that is never seen. `effects` says what each event does to them, and static/tape.js applies it.
Sites keep frames, so a change to their layout needs a new FORMAT in output.py.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grabuge_arena.analysis.review import Moment
from grabuge_arena.analysis.wording import TITLES
from grabuge_arena.referee.wording import describe_event, describe_result, with_clocks
from grabuge_bots.core.luck import game_luck
from grabuge_bots.core.review import events
from grabuge_protocol import View, parse_position
from grabuge_protocol.game.cards import BELOW, HAND_SIZE, PILES, RANKS
from grabuge_protocol.record.model import Record

# A place, a pattern in its cards, and what replaces that. None is the cards after the event's `=`.
Change = tuple[str, str, str | None]

_LEADS = {
    "win_missed": "It could have won here:",
    "route_missed": "It could have reached its magazine's card:",
    "route_left": "This line would have kept the opponents from their magazine's card:",
}


class Effect(NamedTuple):
    """What an event does."""

    move: str  # as a bot writes it, if the event is a move
    words: str
    changes: Sequence[Change] = ()
    flight: tuple[str, str, str] | None = None  # the card, where it was, and where it now lies


def effects(players: int) -> dict[str, Effect]:
    """Every event that a table of this size can see."""
    return {f"{seat}:{event}": x for seat in range(players) for event, x in _effects(seat, players)}


def _effects(seat: int, players: int) -> Iterator[tuple[str, Effect]]:
    hand, own, other = f"hand{seat}", f"magazine{seat % 2}", f"magazine{1 - seat % 2}"
    piles = [f"{owner}{pile}" for owner in range(players) for pile in PILES]

    def effect(event: str, move: str, *rest: Any) -> tuple[str, Effect]:
        return event, Effect(move, describe_event(event, str(seat), _face), *rest)

    for rank in RANKS:
        built: list[Change] = [("centre", f"{BELOW[rank]}(?!{BELOW[rank]})", rank)]
        if rank == "A":
            built = [("centre", "^", rank)]
        elif rank == "K":
            won = [(own, ".$", ""), *built]  # A winning card stays in the centre.
            yield "mK!", Effect("m", "plays K from the magazine", won, (rank, own, "centre"))
            built = [("centre", "Q$", ""), ("stock", "$", "?" * len(RANKS))]
        target = built[-1][0]
        yield effect(f"h{rank}", f"h{rank}", [(hand, rank, ""), *built], (rank, hand, target))
        tops = {"m": own} | {f"t{x}": f"pile{x}" for x in piles if (int(x[0]) - seat) % 2 == 0}
        for move, place in tops.items():
            yield effect(move + rank, move, [(place, ".$", ""), *built], (rank, place, target))
        laid = {f"p{rank}": other} | {f"d{rank}{x}": f"pile{seat}{x}" for x in PILES}
        for move, place in laid.items():
            yield effect(move, move, [(hand, rank, ""), (place, "$", rank)], (rank, hand, place))
    for count in range(1, HAND_SIZE + 1):
        yield effect(f"draw{count}", "", [("stock", "." * count, ""), (hand, "^", None)])
    cleared = [(place, ".+", "") for place in ("centre", *(f"pile{x}" for x in piles))]
    yield effect("gather", "", [*cleared, ("stock", "$", None)])
    yield effect("end", "end")
    yield effect("decline", "decline")


def game_frames(record: Record, moments: Sequence[Moment] | None) -> dict[str, Any]:
    """The deal, each turn's moves, and with `moments` the luck too. It holds no bot's words.

    Move N is the Nth of `steps`. A turn's moves are joined by `|`, and a move's events by spaces.
    """
    (*hands, stock, even, odd), told, least = events(record)
    deal = {"centre": "", "stock": "?" * int(stock)}
    for seat, hand in enumerate(hands):
        deal |= {f"hand{seat}": hand} | {f"pile{seat}{pile}": "" for pile in PILES}
    for team, cards in enumerate((even, odd)):
        deal[f"magazine{team}"] = cards[max(0, least[team] - 1) :].rjust(len(cards), "?")
    firsts = {run[0]: run[1:3] for run in reversed(record.replies.runs)}  # seat and time, by turn
    turns = [(*firsts[turn], moves) for turn, moves in enumerate(told, 1)]
    result = record.result
    return {
        "id": record.id,
        "seats": with_clocks([seat.name for seat in record.seats], record.clocks),
        "dealer": (turns[0][0] - 1) % len(record.seats),
        "deal": deal,
        "turns": turns,
        "notes": None if moments is None else [note for x in moments for note in _notes(x)],
        "luck": None if moments is None else _luck(record),
        "verdict": describe_result(result, side_name(record, result.winner or 0)),
        "offender": result.offender,
    }


def _luck(record: Record) -> dict[str, Any]:
    """In percent: team 0's chance after so many moves, and what each team's cards added."""
    luck, winner = game_luck(record, quick=True), record.result.winner
    return {
        "chances": [(move, round(100 * chance)) for move, chance in luck.chances],
        "end": 50 if winner is None else 100 * (1 - winner),
        "teams": [round(100 * share) for share in luck.teams],
    }


def _notes(moment: Moment) -> Iterator[dict[str, Any]]:
    """The better line, and any route that the turn then left to the opponents."""
    view = parse_position(moment.position)
    note = {"owner": moment.seat, "kind": moment.kind, "title": TITLES[moment.kind]}
    line = _events(view, view.seat, moment.instead, view.magazines[view.team].top)
    yield note | {"at": moment.move, "lead": _LEADS[moment.kind], "line": line}
    if moment.route:
        seat, first = (view.seat + 1) % view.players, moment.played[0]
        card = first[1] if first[0] == "p" else view.magazines[seat % 2].top  # after a penalty
        lead = f"Seat {seat} can now reach its magazine's card from the table piles alone:"
        at, line = moment.move + len(moment.played), _events(view, seat, moment.route, card)
        yield note | {"at": at, "lead": lead, "line": line}


def _events(view: View, seat: int, line: Sequence[str], magazine_card: str) -> list[str]:
    """Each move's own event, which shows no card that the line would draw."""
    found = []
    for index, move in enumerate(line):
        card = magazine_card if move == "m" else ""
        if move[0] == "t":
            card = view.tables[int(move[1])][PILES.index(move[2])][-1 - line[:index].count(move)]
        found.append(f"{seat}:{move}{card}")
    return found


def _face(card: str) -> str:
    return "10" if card == "T" else card


def side_name(record: Record, team: int) -> str:
    """The names of a team's bots, each once."""
    return " + ".join(sorted({seat.name for seat in record.seats[team::2]}))
