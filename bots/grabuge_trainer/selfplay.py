"""The games that the network learns from."""

from random import Random
from typing import NamedTuple

from grabuge_bots.core.binding import CGame
from grabuge_bots.core.engine import Evaluator, Player, shipped_numbers
from grabuge_bots.kit.judges import player_for
from grabuge_protocol import Rules
from grabuge_protocol.game.shuffle import derive
from grabuge_trainer.teacher import Explorer, Lessons, Teacher

_NODES = 30
_NOISE = 0.008
_CARELESS_NOISE = 0.1
_TURN_LIMIT = 200

_PLAYERS = (2, 2, 2, 4, 4, 4, 6, 8)
_DISCARDS = ("many",) * 19 + ("one",)
_SIZES = (20,) * 26 + (5, 5, 12, 12, 30, 50)
_RIVALS = ("self",) * 17 + ("planner", "expert", "careless")


class Played(NamedTuple):
    """What some games gave."""

    lessons: Lessons
    against_expert: list[float]  # the student's score in each such game


def play_games(numbers: bytes | None, seed: int, games: range) -> Played:
    """Play these games of the run with this seed. Each depends on its number alone.

    `numbers` is a network, as `read_weights` gives it. Without one, that of `expert` stands in.
    """
    network = Evaluator(numbers or shipped_numbers("expert"), impatience=0, narrow=True)
    student = Player.network(network, _NODES)
    rivals = {
        "self": Explorer(student, _NOISE),
        "careless": Explorer(student, _CARELESS_NOISE),
        "planner": Explorer(player_for("planner", _NODES)),
        "expert": Explorer(player_for("expert", _NODES)),
    }
    teacher, parts, scores = Teacher(), [], []
    for number in games:
        deal = derive(seed, f"master {number}", 64)
        rng = Random(deal)
        rules = Rules(rng.choice(_PLAYERS), rng.choice(_SIZES), rng.choice(_DISCARDS), _TURN_LIMIT)
        game, rival = CGame.deal(rules, deal), rng.choice(_RIVALS)
        parts.append(
            teacher.teach(game, rivals["self"], rivals[rival], deal, uses_luck=bool(numbers))
        )
        if rival == "expert":
            scores.append(0.5 if game.winner < 0 else 1 - game.winner)
    return Played(Lessons.joined(parts), scores)
