"""The games that `master` learns from."""

from random import Random
from typing import NamedTuple

import numpy as np

from grabuge_bots.builtin.searching import IMPATIENCE, shipped_network
from grabuge_bots.learned.network import Network
from grabuge_bots.training.compiled import CompiledGame, Engine, Lessons, Player
from grabuge_protocol import Game, Rules
from grabuge_protocol.game.shuffle import derive

WIN_BONUS = 4  # in magazine cards, on top of the margin
_LAMBDA = 0.6
_NODES = 30
_NOISE = 0.008  # the spread of the random weight that each input gets for one search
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


def play_games(network: Network | None, seed: int, games: range) -> Played:
    """Play these games of the run with this seed. Each depends on its number alone.

    Without a `network`, that of `expert` stands in.
    """
    expert = shipped_network("expert")
    student = Player(network or expert, _NODES, noise=_NOISE)
    rivals = {
        "self": student,
        "planner": Player(None, _NODES),
        "expert": Player(expert, _NODES, IMPATIENCE["expert"]),
        "careless": Player(network or expert, _NODES, noise=_CARELESS_NOISE),
    }
    engine, parts, scores = Engine(), [], []
    for number in games:
        deal = derive(seed, f"master {number}", 64)
        rng = Random(deal)
        rules = Rules(rng.choice(_PLAYERS), rng.choice(_SIZES), rng.choice(_DISCARDS), _TURN_LIMIT)
        game, rival = CompiledGame.copy_of(Game(rules, deal), deal), rng.choice(_RIVALS)
        players = student, rivals[rival]
        parts.append(
            engine.teach(game, players, decay=_LAMBDA, win_bonus=WIN_BONUS, uses_luck=bool(network))
        )
        if rival == "expert":
            scores.append((1 + int(np.sign(game.margin()))) / 2)
    return Played(joined(parts), scores)


def joined(parts: list[Lessons]) -> Lessons:
    """All of `parts`, in order."""
    return Lessons._make(map(np.concatenate, zip(*parts, strict=True)))
