"""Training games, and the lessons that they leave: one for each plan that was chosen."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grabuge_bots import Bot, Request, play_game
from grabuge_bots.builtin.searching import PlannerBot
from grabuge_bots.learned.features import INPUTS, Encoder, Rows
from grabuge_bots.learned.network import Network
from grabuge_bots.search.outcome import END
from grabuge_bots.search.plan import Judge, find_plans
from grabuge_protocol import Result, Rules, View
from grabuge_protocol.game.shuffle import derive

_NODES = 30  # less than in play: more games teach more than better ones
_WHIM = 0.008  # the spread of the random weight that each input gets for one search
_WIN_BONUS = 4  # in magazine cards, on top of the margin
_TURN_LIMIT = 300

# Small tables and the usual rules come up most: their games are the cheapest for what they teach.
_PLAYERS = (2, 2, 2, 2, 4, 4, 4, 6, 8)
_DISCARDS = ("many",) * 6 + ("one",)
_SIZES = (20,) * 6 + (12, 30)
_RIVALS = ("self",) * 16 + ("planner", "planner", "book", "greedy")


class Lessons(NamedTuple):
    """Parallel arrays. A value is team 0's: `leads + signs * the network's gain`."""

    rows: Rows
    leads: NDArray[np.float32]
    signs: NDArray[np.float32]  # 1 where team 0 moves next, else -1
    steps: NDArray[np.int32]  # how far ahead the lesson is that this one learns from; 0 at the end
    finals: NDArray[np.float32]  # the value of the game's result

    @classmethod
    def joined(cls, parts: Sequence["Lessons"]) -> "Lessons":
        """All of `parts`, in order."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class Played(NamedTuple):
    """What some games gave."""

    lessons: Lessons
    against_planner: list[float]  # the student's score in each such game


class _Choice(NamedTuple):
    seat: int
    row: Rows
    lead: int
    sign: int
    keeps_cards: bool


class _Student(Bot):
    """Plays like `expert`, or like `planner` if it has no network, and notes what it chose."""

    def __init__(self, network: Network | None, choices: list[_Choice], seed: int) -> None:
        self._network = network
        self._choices = choices
        self._rng = np.random.default_rng(seed)

    def _judge(self, view: View, rules: Rules) -> Judge:
        if self._network is None:
            return PlannerBot().default_judge(view, rules)
        return self._network.judge(view, rules, _WHIM * self._rng.standard_normal(INPUTS, "f"))

    def choose(self, request: Request) -> tuple[str, ...]:
        view, rules = request.view, request.rules
        [plan] = find_plans(view, rules, self._judge, _NODES, lambda: False)
        kind, hand, *_ = plan.outcome
        encoder = Encoder(view, rules)
        team = 1 - 2 * view.team
        lead = team * encoder.leads([plan.outcome])[0]
        row = encoder.rows([plan.outcome])
        ends = kind == END
        self._choices.append(
            _Choice(view.seat, row, lead, -team if ends else team, ends and bool(hand))
        )
        return plan.moves


def play_games(network: Network | None, seed: int, games: range) -> Played:
    """Play these games of the run with this seed. Each depends on its number alone."""
    parts, scores = [], []
    for number in games:
        deal = derive(seed, f"training {number}", 64)
        rng = Random(deal)
        players, magazine, discard = rng.choice(_PLAYERS), rng.choice(_SIZES), rng.choice(_DISCARDS)
        choices: list[_Choice] = []
        student = _Student(network, choices, deal)
        students: dict[str, Bot] = {"self": student, "planner": _Student(None, choices, deal)}
        rival = rng.choice(_RIVALS)
        rules = Rules(players, magazine, discard, _TURN_LIMIT)
        result = play_game([student, students.get(rival, rival)], rules, deal)
        parts.append(_lessons(choices, result))
        if rival == "planner":
            scores.append(0.5 if result.winner is None else 1 - result.winner)
    return Played(Lessons.joined(parts), scores)


def _lessons(choices: list[_Choice], result: Result) -> Lessons:
    margin = result.magazines[1] - result.magazines[0]
    if result.reason == "magazine" and result.winner == choices[-1].seat % 2:
        choices.pop()  # A winning plan is never judged.
    return Lessons(
        np.concatenate([choice.row for choice in choices]),
        np.array([choice.lead for choice in choices], np.float32),
        np.array([choice.sign for choice in choices], np.float32),
        np.array([_step(choices, index) for index in range(len(choices))], np.int32),
        np.full(len(choices), margin + _WIN_BONUS * np.sign(margin), np.float32),
    )


def _step(choices: list[_Choice], index: int) -> int:
    """The next choice by a seat that knows all that this one knew: only it saw the kept cards."""
    choice = choices[index]
    for later in range(index + 1, len(choices)):
        if not choice.keeps_cards or choices[later].seat == choice.seat:
            return later - index
    return 0
