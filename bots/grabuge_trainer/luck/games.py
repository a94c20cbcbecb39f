"""The games that the network learns from: between bots of many strengths, under many rules.

`book`, `expert` and the starters never play here, so that benchmarks can use them as strangers.
"""

from collections.abc import Callable, Sequence
from random import Random

from grabuge_bots import Request
from grabuge_bots.builtin import load_builtin
from grabuge_bots.kit.judges import PLANNER_WEIGHTS, learned, own_search, planner
from grabuge_protocol import Game, Rules
from grabuge_protocol.wire.position import format_position

Policy = Callable[[Game], Sequence[str]]  # the mover's reply

_PLAYERS = (2,) * 8 + (4,) * 10 + (6, 8)
_SIZES = (20,) * 30 + (3, 5, 8, 12, 30)
_DISCARDS = ("many",) * 19 + ("one",)
_TURN_LIMIT = 300
_STYLES = ("master",) * 10 + ("planner",) * 4 + ("odd",) * 3 + ("careless", "careless", "greedy")
_SAME_STYLE = 0.7  # Tests mostly set a bot against another version of itself.


def play(seed: int) -> tuple[Rules, str, float]:
    """The rules, the moves and team 0's score of the game with this seed."""
    rng = Random(seed)
    rules = Rules(rng.choice(_PLAYERS), rng.choice(_SIZES), rng.choice(_DISCARDS), _TURN_LIMIT)
    style = rng.choice(_STYLES)
    styles = style, style if rng.random() < _SAME_STYLE else rng.choice(_STYLES)
    teams = [_policy(style, rng) for style in styles]
    game, moves = Game(rules, seed), list[str]()
    while not game.result:
        for move in teams[game.seat % 2](game):
            moves.append(move)
            game.apply(move)
    winner = game.result.winner
    return rules, " ".join(moves), 0.5 if winner is None else 1 - winner


def _policy(style: str, rng: Random) -> Policy:
    if style == "greedy":
        return _greedy
    if style == "careless":
        careful, share = _policy("odd", rng), rng.uniform(0.1, 0.6)
        return lambda game: (_greedy if rng.random() < share else careful)(game)
    if style == "master":
        player = learned("master", "", rng.choice((5, 20, 40, 80)))
    else:
        spread = 1.0 if style == "odd" else 0.2
        weights = [int(int(x.default) * rng.lognormvariate(0, spread)) for x in PLANNER_WEIGHTS]
        player = planner(tuple(weights), rng.choice((5, 30, 100)))
    reply, time = own_search().reply, 10**9
    return lambda game: reply(format_position(game.view()), game.rules, player, time)[0].split()


def _greedy(game: Game) -> Sequence[str]:
    first = game.legal_moves()[0]
    if not first.startswith("d"):
        return [first]
    moves = load_builtin("greedy").choose(Request.from_game(game))
    return moves[:1] if game.rules.discard == "one" else moves
