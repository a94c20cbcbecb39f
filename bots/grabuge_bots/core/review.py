"""The core's exact searches: for one position's route, and through a whole game."""

from collections.abc import Collection
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint

from grabuge_bots.core.binding import CRules, CView, check, function
from grabuge_protocol import Rules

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
_has_route = function("has_route", c_int, POINTER(CView), c_int)


def review(
    rules: Rules, seed: int, script: str, seats: Collection[int]
) -> tuple[dict[int, list[int]], list[Finding]]:
    """The COUNTS of these seats, and their moments. `game_review` in review.c describes both."""
    counts, written = _Counts(), list[bytes]()
    game = CRules.of(rules), b"%d" % seed, script.encode(), sum(1 << seat for seat in seats)
    problem = _game_review(*game, _FIRST_NODES, _NODES_A_TURN, counts, _Write(written.append))
    check(problem, "the game can't be replayed: ")
    findings = []
    for line in written[0].decode().splitlines():
        kind, move, seat, position, *moves = line.split(";")
        played, instead, left = (tuple(each.split()) for each in moves)
        findings.append((KINDS[int(kind)], int(move), int(seat), position, played, instead, left))
    return {seat: counts[seat][:] for seat in seats}, findings


def lacks_route(position: str, rules: Rules) -> bool:
    """Whether it is proved that the mover can't reach its magazine card with the cards it sees."""
    return not _has_route(CView.parse(position, rules), _FIRST_NODES)
