"""The core's search, for Python: who judges, and the plans that it finds."""

from __future__ import annotations

import os
from ctypes import addressof, c_int, c_void_p, cast, create_string_buffer
from functools import lru_cache

from grabuge_bots.core import binding
from grabuge_bots.core.binding import CGame, CJudge, CPlayer, CRules, CView, check
from grabuge_bots.core.outcome import END, Outcome, Plan
from grabuge_protocol import GrabugeError, Rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

MOST_NODES = 1_000_000
_CLOCK_SHARE = 20  # One request may take this fraction of the clock.
_OUTCOME_TEXT = 320  # bytes, at most
_NO_POSITION = "not a position to move in: "
_rules_of = lru_cache(maxsize=8)(CRules.of)


class Player(CPlayer):
    """A judge and an effort. It keeps the judge's context alive. Use it in one thread at a time."""

    def __init__(self, judge: Any, nodes: int, context: int | None, owner: object) -> None:
        super().__init__(cast(judge, c_void_p), context, min(nodes, MOST_NODES))
        self.owner = judge, owner

    @classmethod
    def planner(cls, weights: Sequence[int], nodes: int) -> Player:
        """`weights` are in the order of PlannerWeights."""
        context = (c_int * 8)(*weights)
        return cls(binding.library.planner_judge, nodes, addressof(context), context)

    @classmethod
    def network(cls, evaluator: Evaluator, nodes: int) -> Player:
        return cls(binding.library.network_judge, nodes, evaluator.address, evaluator)


class Evaluator:
    """A network, with its last sums. The arguments are those of `evaluator_new`."""

    def __init__(self, numbers: bytes, impatience: float, narrow: bool = False) -> None:
        self._free = binding.evaluator_free
        self.address: int = binding.evaluator_new(numbers, len(numbers) // 2, impatience, narrow)
        if not self.address:
            raise GrabugeError("the weights are no network, or there is no memory for them")

    def __del__(self) -> None:
        self._free(self.address)


def shipped_numbers(name: str) -> bytes:
    """The network of `expert` or `master`, as the build unpacked it."""
    with open(os.path.join(binding.BUILT, f"{name}.numbers"), "rb") as file:
        return file.read()


class Search:
    """The memory of one search at a time."""

    def __init__(self) -> None:
        self._free = binding.search_free
        self.address: int = binding.search_new()
        self._text = create_string_buffer(2048)
        if not self.address:
            raise MemoryError

    def __del__(self) -> None:
        self._free(self.address)

    def reply(self, position: str, rules: Rules, player: Player, time: int) -> list[str]:
        """The best plan's moves and its reason, with `time` milliseconds on the clock."""
        text, seconds = self._text, _allowance(time)
        problem = binding.search_reply(
            self.address, _rules_of(rules), position.encode(), player, seconds, text
        )
        check(problem, _NO_POSITION)
        return text.value.decode().split("\n")

    def plans(self, view: CView, player: Player, count: int, time: float) -> list[Plan]:
        """Up to `count` plans, best first."""
        seconds, plans = _allowance(time), list[Plan]()
        check(binding.search_plans(self.address, view, player, min(count, 2**30), seconds))
        while plan := binding.search_plan(self.address, len(plans)):
            binding.plan_and_outcome_text(plan, view, self._text)
            moves, outcome = self._text.value.decode().splitlines()
            plans.append(
                Plan(tuple(moves.split()), _outcome(outcome), plan[0].value, plan[0].nodes)
            )
        return plans

    def play_out(self, game: CGame, *players: Player) -> None:
        """Play to the end, with a player for each team."""
        check(binding.game_play_out(game, self.address, (CPlayer * 2)(*players)))

    def plans_judged_by(
        self,
        judge: Callable[[int, tuple[Outcome, ...]], Sequence[float]],
        view: CView,
        nodes: int,
        count: int,
        time: float,
    ) -> list[Plan]:
        """The same, with a judge of the opponents' magazine card and a batch of outcomes."""
        raised: list[BaseException] = []

        def call(_: None, turn: Any, outcomes: int, size: int, values: Any) -> bool:
            try:
                text = create_string_buffer(size * _OUTCOME_TEXT)
                binding.outcomes_text(view, outcomes, size, text)
                batch = tuple(map(_outcome, text.value.decode().splitlines()))
                for index, value in zip(range(size), judge(turn[0].their_card, batch), strict=True):
                    values[index] = value
            except BaseException as error:  # No exception can pass through the core.
                raised.append(error)
            return not raised

        try:
            return self.plans(view, Player(CJudge(call), nodes, None, None), count, time)
        except GrabugeError:
            if not raised:
                raise
        raise raised[0]


def _allowance(time: float) -> float:
    """The seconds that a search may take, with `time` milliseconds on the clock."""
    return min(max(time, 0), 1e300) / 1000 / _CLOCK_SHARE


def _outcome(line: str) -> Outcome:
    kind, stock, hand, centre, *piles = line.split(",")
    if kind == END:  # Layouts that differ only in the piles' letters are one outcome.
        piles[:4] = sorted(piles[:4])
    return Outcome(kind, hand, centre, tuple(piles), int(stock))
