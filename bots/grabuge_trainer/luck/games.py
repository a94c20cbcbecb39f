"""The games that the network learns from: between bots of many strengths, under many rules.

`book`, `expert` and the starters never play here, so benchmarks use them as strangers.
"""

from collections.abc import Callable
from ctypes import POINTER, Structure, c_char_p, c_int, c_uint8, c_void_p, create_string_buffer
from random import Random

from grabuge_bots.core import binding
from grabuge_bots.core.binding import CGame, CPlan, CView, function
from grabuge_bots.kit.judges import PLANNER_WEIGHTS, learned, own_search, planner
from grabuge_protocol import Rules

Policy = Callable[[CGame], bytes]  # It makes the mover's next moves, and spells them.

_PLAYERS = (2,) * 8 + (4,) * 10 + (6, 8)
_SIZES = (20,) * 30 + (3, 5, 8, 12, 30)
_DISCARDS = ("many",) * 19 + ("one",)
_TURN_LIMIT = 300
_STYLES = ("master",) * 9 + ("planner",) * 4 + ("odd",) * 3 + ("careless", "hasty") * 2
_SAME_STYLE = 0.7  # Tests mostly set a bot against another version of itself.
_DISCARD = 3  # the kind of move, as grabuge.h numbers it


class _Move(Structure):
    _fields_ = tuple((name, c_uint8) for name in ("kind", "rank", "seat", "pile"))


_view_legal = function("view_legal", c_int, POINTER(CView), POINTER(_Move))
_game_apply = function("game_apply", c_int, POINTER(CGame), _Move)
_move_text = function("move_text", c_void_p, _Move, c_char_p)
_plan_text = function("plan_text", c_void_p, POINTER(CPlan), c_char_p)
_legal, _text = (_Move * 64)(), create_string_buffer(2048)


def play(seed: int) -> tuple[Rules, str, float]:
    """The rules, the moves and team 0's score of the game with this seed."""
    rng = Random(seed)
    rules = Rules(rng.choice(_PLAYERS), rng.choice(_SIZES), rng.choice(_DISCARDS), _TURN_LIMIT)
    style = rng.choice(_STYLES)
    styles = style, style if rng.random() < _SAME_STYLE else rng.choice(_STYLES)
    teams = [_policy(style, rng) for style in styles]
    game, moves = CGame.deal(rules, seed), list[bytes]()
    while not game.ending:
        moves.append(teams[game.view.seat % 2](game))
    return rules, b" ".join(moves).decode(), 0.5 if game.winner < 0 else 1 - game.winner


def _policy(style: str, rng: Random) -> Policy:
    if style == "hasty":
        return lambda game: _play_hastily(game, rng)
    if style == "careless":
        careful, share = _policy("odd", rng), rng.uniform(0.3, 0.9)
        return lambda game: _play_hastily(game, rng) if rng.random() < share else careful(game)
    if style == "master":
        player = learned("master", "", rng.choice((5, 15, 30, 60)))
    else:
        spread = 1.0 if style == "odd" else 0.2
        weights = [int(int(x.default) * rng.lognormvariate(0, spread)) for x in PLANNER_WEIGHTS]
        player = planner(tuple(weights), rng.choice((5, 20, 60)))
    search = own_search().address

    def play_plan(game: CGame) -> bytes:
        sizes = game.view.magazine_sizes[:]
        binding.check(binding.game_play_plan(game, search, player))
        _plan_text(binding.search_plan(search, 0), _text)
        # A plan that empties the hand on its way to the magazine card stops at the draw.
        is_whole = game.view.magazine_sizes[:] != sizes
        return _text.value if is_whole else _text.value.removesuffix(b" m")

    return play_plan


def _play_hastily(game: CGame, rng: Random) -> bytes:
    """The first play to the centre, or else the highest card on any pile."""
    count, move = _view_legal(game.view, _legal), _legal[0]
    if move.kind == _DISCARD:
        count -= _legal[count - 1].kind != _DISCARD
        move = _legal[count - 1 - rng.randrange(4)]
    _game_apply(game, move)
    _move_text(move, _text)
    return _text.value
