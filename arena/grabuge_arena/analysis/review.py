"""One game, turn by turn: what each seat did, and the moments at which it had another line."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from grabuge_arena.analysis.search import Line, OutOfNodesError, Search
from grabuge_protocol import Game
from grabuge_protocol.game.cards import PILES
from grabuge_protocol.record.model import Record
from grabuge_protocol.wire.position import format_position

KINDS = ("win_missed", "route_missed", "route_left")  # the gravest first

# What is counted. docs/analysis.md defines each.
COUNTS = (
    "games",
    "turns",
    "magazine_cards",
    "routes",
    "routes_missed",
    "winning_routes",
    "wins_missed",
    "routes_left",
    "cards_kept",
    "new_hands",
    "turns_undecided",
)
_COUNTED_AS = {
    "win_missed": ("routes", "routes_missed", "wins_missed", "winning_routes"),
    "route_missed": ("routes", "routes_missed"),
    "route_left": ("routes_left",),
}

# A seat's allowance for each of its two searches: so many nodes a game, and so many more a turn.
_FIRST_NODES = 500
_NODES_A_TURN = 20


class Moment(NamedTuple):
    """The last request at which a seat still had a line that it then didn't play.

    The fields are the keys of `analyse --json`, so none may be renamed or dropped.
    """

    bot: str
    kind: str  # one of KINDS
    game: str
    move: int  # how many moves had been made before the request
    seat: int
    position: str
    played: Line  # from here to the end of the turn
    instead: Line
    route: Line = ()  # that a `route_left` gave the next seat, from its table piles


class Review(NamedTuple):
    """What one game shows."""

    counts: dict[str, Counter[str]]  # by bot, then by the names in COUNTS
    moments: list[Moment]  # in the order of play


class _Request(NamedTuple):
    move: int
    game: Game  # as it stood


_Finding = tuple[str, _Request, Line]  # a kind, where, and the other line


class _Turn(NamedTuple):
    first_move: int
    moves: Line
    events: list[str]  # the public log
    # The requests from the turn's last magazine card to its first discard, split at each draw:
    stretches: list[list[_Request]]
    after: Game


def review_game(record: Record, bots: Collection[str] | None = None) -> Review:
    """Review the seats of these bots, or all. No seat's findings depend on which are chosen."""
    names = [seat.name for seat in record.seats if bots is None or seat.name in bots]
    review = Review({name: Counter(games=1) for name in names}, [])
    searches = [(Search(_FIRST_NODES), Search(_FIRST_NODES)) for _ in record.seats]
    for seat, turn in _turns(record):
        bot = record.seats[seat].name
        if bot not in names:
            continue
        counts = review.counts[bot]
        _count_moves(counts, seat, turn)
        if f"{seat}:end" not in turn.events:  # The seat won, or forfeited.
            continue
        undecided = False
        for find, search in zip((_missed_route, _left_route), searches[seat], strict=True):
            search.nodes += _NODES_A_TURN
            try:
                finding = find(turn, search)
            except OutOfNodesError:
                finding, undecided = None, True
            if finding:
                kind, (move, game), instead = finding
                position, played = (
                    format_position(game.view()),
                    turn.moves[move - turn.first_move :],
                )
                left = turn.after.view()._replace(hand="")
                route = Search(sys.maxsize).route(left) if kind == "route_left" else None
                review.moments.append(
                    Moment(bot, kind, record.id, move, seat, position, played, instead, route or ())
                )
                counts.update(_COUNTED_AS[kind])
        counts["turns_undecided"] += undecided
    review.moments.sort(key=attrgetter("move"))
    return review


def _turns(record: Record) -> Iterator[tuple[int, _Turn]]:
    game, made = Game(record.rules, record.seed), 0
    for (_, seat), replies in groupby(record.replies, attrgetter("turn", "seat")):
        moves: Line = ()
        stretches: list[list[_Request]] = [[]]
        for reply in replies:
            if moves[-1:] == ("m",):
                stretches = [[]]
            elif moves and game.log[-1].startswith("draw", 2):
                stretches.append([])
            if game.phase != "discard":
                stretches[-1].append(_Request(made + len(moves), game.copy()))
            if reply.say is not None:
                game.say()
            for move in reply.moves:
                game.apply(move)
            moves += reply.moves
        yield seat, _Turn(made, moves, game.log, stretches, game)
        game, made = game.copy(), made + len(moves)


def _count_moves(counts: Counter[str], seat: int, turn: _Turn) -> None:
    cards = turn.moves.count("m")
    counts["turns"] += 1
    counts["magazine_cards"] += cards
    counts["routes"] += cards
    counts["winning_routes"] += not turn.after.magazines[seat % 2]
    discarded = drew_last = False
    for event in turn.events:
        if event.startswith(f"{seat}:draw"):
            drew_last = discarded
            counts["new_hands"] += not discarded
        elif event == f"{seat}:end":
            counts["cards_kept"] += 0 if drew_last else len(turn.after.hands[seat])
        else:
            discarded = discarded or _is_discard(event[2:])


def _is_discard(move: str) -> bool:
    return len(move) == 3 and move[0] == "d"


def _missed_route(turn: _Turn, search: Search) -> _Finding | None:
    """A route to the card that was still on the magazine when the turn ended."""
    for stretch in reversed(turn.stretches):
        if found := _last_chance(stretch, lambda game: _route(game, search)):
            game = found[0].game
            wins = len(game.magazines[game.seat % 2]) == 1
            return "win_missed" if wins else "route_missed", *found
    return None


def _left_route(turn: _Turn, search: Search) -> _Finding | None:
    """A safe stop, where the turn ended without one. It gives up no magazine card and no draw."""
    after = turn.after
    if after.result or not search.has_table_route(after.view(), after.seat % 2):
        return None
    discards = [move for move in turn.moves if _is_discard(move)]
    found = _last_chance(turn.stretches[-1], lambda game: _safe_turn(game, discards, search))
    return found and ("route_left", *found)


def _last_chance(
    requests: Sequence[_Request], find: Callable[[Game], Line | None]
) -> tuple[_Request, Line] | None:
    """The last request from which there is a line. With no new card, a lost line never returns."""
    found = None
    for request in requests:
        if (line := find(request.game)) is None:
            break
        found = request, line
    return found


def _route(game: Game, search: Search) -> Line | None:
    route = search.route(game.view())
    return route and ("decline", *route) if game.phase == "penalty" else route


def _safe_turn(game: Game, discards: Sequence[str], search: Search) -> Line | None:
    """One reply that ends the turn at a safe stop."""
    if game.phase == "penalty":
        for choice in game.legal_moves():
            chosen = game.copy()
            if not chosen.apply(choice) and (rest := _safe_turn(chosen, discards, search)):
                return choice, *rest
        return None
    if not game.hands[game.seat]:  # A pass may have the table gathered, which no play does.
        passed = game.copy()
        passed.apply("end")
        if not search.has_table_route(passed.view(), passed.seat % 2):
            return ("end",)
    plays = search.safe_stop(game.view())
    return None if plays is None else _with_ending(game.copy(), plays, discards)


def _with_ending(game: Game, plays: Line, discards: Sequence[str]) -> Line:
    """`plays`, then the seat's own discards as far as it still holds the cards, or else any one."""
    line = list(plays)
    for move in plays:
        game.apply(move)
    for move in discards:
        if move[1] in game.hands[game.seat]:
            line.append(move)
            if game.apply(move):
                return tuple(line)
    if game.phase == "play" and (hand := game.hands[game.seat]):
        piles = game.tables[game.seat]
        line.append(f"d{hand[-1]}{PILES[piles.index(min(piles, key=len))]}")
        if game.apply(line[-1]):
            return tuple(line)
    return (*line, "end")
