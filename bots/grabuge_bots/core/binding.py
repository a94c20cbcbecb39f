"""The core's types and functions, as ctypes sees them, by the names that grabuge.h gives them."""

from __future__ import annotations

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint64,
    c_void_p,
)

from grabuge_bots.core.library import built_folder, load
from grabuge_protocol import Game, GrabugeError, Result, Rules
from grabuge_protocol.wire.position import format_position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BUILT = built_folder()
library = load(BUILT)


def function(name: str, result: Any, *arguments: Any) -> Any:
    """A function of the core, with the ctypes of its result and arguments. It releases the GIL."""
    return CFUNCTYPE(result, *arguments)((name, library))


def check(problem: bytes | None, context: str = "") -> None:
    """Raise the problem that a function of the core returned, if there is one."""
    if problem:
        raise GrabugeError(context + problem.decode())


def _ints(names: str) -> list[tuple[str, Any]]:
    return [(name, c_int) for name in names.split()]


def _words(size: str) -> Any:
    return c_uint64 * (c_size_t.in_dll(library, size).value // 8)


class CRules(Structure):
    _fields_ = _ints("players magazine turn_limit single_discard talk_forfeits")

    @classmethod
    def of(cls, rules: Rules) -> CRules:
        single, forfeits = rules.discard == "one", rules.talk == "forfeit"
        return cls(rules.players, rules.magazine, rules.turn_limit, single, forfeits)


class CView(Structure):
    """Its first fields, and room for the rest."""

    _fields_ = (
        ("rules", CRules),
        *_ints("seat turn phase idle stock"),
        ("magazine_tops", c_int * 2),
        ("magazine_sizes", c_int * 2),
        ("rest", _words("view_size")),
    )

    @classmethod
    def parse(cls, line: str, rules: Rules) -> CView:
        view = cls()
        check(view_parse(view, CRules.of(rules), line.encode()), "not a position to move in: ")
        return view


class CGame(Structure):
    """Its first fields, and room for the rest. It is larger than the core's, which is GAME_SIZE."""

    _fields_ = (
        *_ints("ending winner moved spoke shuffles"),
        ("hands", c_uint64 * 8),
        ("view", CView),
        ("rest", c_uint64 * (len(_words("game_size")()) - len(_words("view_size")()))),
    )

    @classmethod
    def deal(cls, rules: Rules, seed: int) -> CGame:
        """The same game as `Game(rules, seed)`."""
        game = cls()
        check(game_deal(game, CRules.of(rules), b"%d" % seed))
        return game

    @classmethod
    def copy_of(cls, game: Game) -> CGame:
        """A game that goes on as `game` would, which must not be over."""
        copy, view = cls(), CView.parse(format_position(game.view()), game.rules)
        hidden = ",".join([*game.hands, *game.magazines, game.stock])
        check(game_from_view(copy, view, hidden.encode(), str(game._seed).encode()))
        copy.moved, copy.spoke, copy.shuffles = game._moved, game._spoke, game._shuffles
        return copy

    def result(self) -> Result:
        """How the game ended."""
        view, reason = self.view, ("", "magazine", "limit", "talk")[self.ending]
        winner = None if self.winner < 0 else self.winner
        even, odd = view.magazine_sizes
        return Result(
            winner, reason, view.seat if reason == "talk" else None, (even, odd), view.turn
        )


class CTurn(Structure):
    _fields_ = (("view", POINTER(CView)), *_ints("judged pile_count card size their_card"))


class CPlayer(Structure):
    _fields_ = (("judge", c_void_p), ("context", c_void_p), ("nodes", c_int))


class CPlan(Structure):
    _fields_ = (("value", c_double), ("nodes", c_int))


CJudge = CFUNCTYPE(c_bool, c_void_p, POINTER(CTurn), c_void_p, c_int, POINTER(c_double))
GAME_SIZE = c_size_t.in_dll(library, "game_size").value

_Rules, _View, _Game, _Player, _Plan = map(POINTER, (CRules, CView, CGame, CPlayer, CPlan))
_Text, _Search = c_char_p, c_void_p

view_parse = function("view_parse", _Text, _View, _Rules, _Text)
game_deal = function("game_deal", _Text, _Game, _Rules, _Text)
game_from_view = function("game_from_view", _Text, _Game, _View, _Text, _Text)
game_play_plan = function("game_play_plan", _Text, _Game, _Search, _Player)
game_play_out = function("game_play_out", _Text, _Game, _Search, _Player)
evaluator_new = function("evaluator_new", c_void_p, _Text, c_size_t, c_double, c_bool)
evaluator_free = function("evaluator_free", None, c_void_p)
search_new = function("search_new", _Search)
search_free = function("search_free", None, _Search)
search_plans = function("search_plans", _Text, _Search, _View, _Player, c_int, c_double)
search_plan = function("search_plan", _Plan, _Search, c_int)
search_reply = function("search_reply", _Text, _Search, _Rules, _Text, _Player, c_double, _Text)
outcomes_text = function("outcomes_text", None, _View, c_void_p, c_int, _Text)
plan_and_outcome_text = function("plan_and_outcome_text", None, _Plan, _View, _Text)
