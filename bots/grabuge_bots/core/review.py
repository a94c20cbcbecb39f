"""Recorded games replayed in the core, for their events and moments; and a position's route."""

from collections.abc import Callable, Collection
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint

from grabuge_bots.core.binding import CRules, CView, check, function
from grabuge_protocol import Rules
from grabuge_protocol.record.model import Record

# In the order of review.c. docs/analysis.md defines each.
KINDS = ("win_missed", "route_missed", "route_left")  # the gravest first
COUNTS = (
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

# A seat's allowance for each of its two searches: so many nodes a game, and so many more a turn.
_FIRST_NODES = 10_000
_NODES_A_TURN = 400

Line = tuple[str, ...]
Finding = tuple[str, int, int, str, Line, Line, Line]

_Counts = c_int * len(COUNTS) * 8
_Write = CFUNCTYPE(None, c_char_p)
_game_review = function(
    "game_review",
    c_char_p,
    *(POINTER(CRules), c_char_p, c_char_p, c_uint, c_int, c_int, _Counts, _Write),
)
_game_events = function(
    "game_events", c_char_p, POINTER(CRules), c_char_p, c_char_p, c_int * 2, _Write
)
_has_route = function("has_route", c_int, POINTER(CView), c_int)


def script_of(record: Record) -> str:
    """A game's moves, as script.h describes them."""
    return " ".join(
        [
            ("@ " if say is None else "say @ ") + " @ ".join(answers)
            for _, _, _, answers, _, say in record.replies.runs
        ]
    )


def _replay(replay: Callable[..., bytes | None], record: Record, *arguments: object) -> list[str]:
    """The lines that one of the core's replays writes."""
    game = CRules.of(record.rules), b"%d" % record.seed, script_of(record).encode()
    written = list[bytes]()
    check(replay(*game, *arguments, _Write(written.append)), f"game {record.id} is damaged: ")
    return written[0].decode().split("\n")


def events(record: Record) -> tuple[list[str], list[str], list[int]]:
    """The deal, each turn's events and each magazine's least size, as events.c describes them."""
    least = (c_int * 2)()
    deal, *turns = _replay(_game_events, record, least)
    return deal.split(","), turns, least[:]


def review(record: Record, seats: Collection[int]) -> tuple[dict[int, list[int]], list[Finding]]:
    """The COUNTS of these seats, and their moments, as review.c describes them."""
    counts, chosen = _Counts(), sum(1 << seat for seat in seats)
    *lines, _ = _replay(_game_review, record, chosen, _FIRST_NODES, _NODES_A_TURN, counts)
    findings = []
    for line in lines:
        kind, move, seat, position, *moves = line.split(";")
        played, instead, left = (tuple(each.split()) for each in moves)
        findings.append((KINDS[int(kind)], int(move), int(seat), position, played, instead, left))
    return {seat: counts[seat][:] for seat in seats}, findings


def lacks_route(position: str, rules: Rules) -> bool:
    """Whether it is proved that the mover can't reach its magazine card with the cards it sees."""
    return not _has_route(CView.parse(position, rules), _FIRST_NODES)
