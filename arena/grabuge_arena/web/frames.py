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
from grabuge_protocol import Game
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
    """The deal, each turn's moves, and the moments if they are known. It holds no bot's words.

    Move N is the Nth of `steps`. A turn's moves are joined by `|`, and a move's events by spaces.
    """
    game = Game(record.rules, record.seed)
    deal, magazines, log = _places(game), game.magazines[:], game.log
    least = [len(cards) for cards in magazines]
    turns: list[tuple[int, int, list[str]]] = []
    notes: list[dict[str, Any]] = []
    waiting, made = list(reversed(moments or ())), 0
    for turn, seat, time, moves, _, say in record.replies:
        if turn > len(turns):
            turns.append((seat, time, told := []))
        while waiting and waiting[-1].move == made:
            notes += _notes(waiting.pop(), game)
        if say is not None:
            game.say()
        for move in moves:
            log.clear()
            game.apply(move)
            told.append(log[0] if len(log) == 1 else _with_cards(game))
            if move == "m":
                least[seat % 2] = min(least[seat % 2], len(game.magazines[seat % 2]))
        if not moves:
            told.append("")
        made += len(moves) or 1
    result = record.result
    if result.reason == "magazine" and told[-1].endswith("K"):
        told[-1] += "!"
    for team, cards in enumerate(magazines):
        deal[f"magazine{team}"] = cards[: len(cards) - least[team] + 1][::-1].rjust(len(cards), "?")
    return {
        "id": record.id,
        "seats": with_clocks([seat.name for seat in record.seats], record.clocks),
        "dealer": (turns[0][0] - 1) % len(record.seats),
        "deal": deal,
        "turns": [(seat, time, "|".join(told)) for seat, time, told in turns],
        "notes": None if moments is None else notes,
        "verdict": describe_result(result, side_name(record, result.winner or 0)),
        "offender": result.offender,
    }


def _places(game: Game) -> dict[str, str]:
    places = {"centre": "", "stock": "?" * len(game.stock)}
    for seat, hand in enumerate(game.hands):
        places |= {f"hand{seat}": hand} | {f"pile{seat}{pile}": "" for pile in PILES}
    return places


def _with_cards(game: Game) -> str:
    """The events of the last move, with the cards that a draw or a gathering brought."""
    events = []
    for event in game.log:
        if event.startswith("draw", 2):
            event += "=" + game.hands[int(event[0])]
        elif event.endswith("gather"):  # The next seat has drawn from them since.
            event += "=" + "?" * (len(game.stock) + len(game.hands[game.seat]))
        events.append(event)
    return " ".join(events)


def _notes(moment: Moment, game: Game) -> Iterator[dict[str, Any]]:
    """The better line from `game`, and any route that the turn then left to the opponents."""
    note = {"owner": moment.seat, "kind": moment.kind, "title": TITLES[moment.kind]}
    line = _events(game.copy(), moment.instead)
    yield note | {"at": moment.move, "lead": _LEADS[moment.kind], "line": line}
    if moment.route:
        _events(after := game.copy(), moment.played)
        if after.phase == "penalty":
            after.apply("decline")
        lead = f"Seat {after.seat} can now reach its magazine's card from the table piles alone:"
        at, line = moment.move + len(moment.played), _events(after, moment.route)
        yield note | {"at": at, "lead": lead, "line": line}


def _events(game: Game, line: Sequence[str]) -> list[str]:
    """Play a line. Gives each move's own event, which shows no card that the line would draw."""
    events = []
    for move in line:
        game.log.clear()
        game.apply(move)
        events.append(game.log[0])
    return events


def _face(card: str) -> str:
    return "10" if card == "T" else card


def side_name(record: Record, team: int) -> str:
    """The names of a team's bots, each once."""
    return " + ".join(sorted({seat.name for seat in record.seats[team::2]}))
