"""The built-in bots' search, for any bot. It is slow to load, so it is imported when first used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import isfinite

from grabuge_bots.kit.request import Request
from grabuge_bots.search.outcome import Outcome, Plan
from grabuge_protocol import GrabugeError, Rules, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grabuge_bots.search.plan import Judge, MakeJudge

OwnJudge = Callable[[View, Sequence[Outcome]], Iterable[float]]


def best_plans(
    request: Request, count: int = 3, *, judge: str | OwnJudge = "master", nodes: int = 200
) -> list[Plan]:
    """Search the turn up to the next hidden card, and return up to `count` plans, best first.

    `judge` is the name of a built-in bot that searches, or a function of a view and a tuple of
    outcomes that gives each its value to the mover's team, in magazine cards.
    """
    from grabuge_bots.search.plan import clock_share_used, find_plans

    for name, number in ("count", count), ("nodes", nodes):
        if not isinstance(number, int) or number < 1:
            raise GrabugeError(f"{name} must be a whole number from 1, not {number!r}")
    make_judge = partial(_checked_judge, judge) if callable(judge) else _builtin_judge(judge)
    late = clock_share_used(request.time)
    return find_plans(request.view, request.rules, make_judge, nodes, late, count)


def _builtin_judge(name: str) -> MakeJudge:
    from grabuge_bots.builtin.searching import SearchingBot  # They are built on this kit.

    bots = SearchingBot.__subclasses__()
    for bot in bots:
        if bot.name == name:
            return bot().default_judge
    names = ", ".join(f'"{bot.name}"' for bot in bots)
    raise GrabugeError(f"judge must be a function or one of {names}, not {name!r}")


def _checked_judge(judge: OwnJudge, view: View, rules: Rules) -> Judge:
    """An author's judge in the form that the search takes. Wrong values raise GrabugeError."""
    from numbers import Real

    def checked(outcomes: Sequence[Outcome]) -> list[float]:
        given = judge(view, tuple(outcomes))
        if not isinstance(given, Iterable):
            raise GrabugeError(f"a judge must return a value for each outcome, not {given!r}")
        values = list(given)
        if len(values) != len(outcomes):
            raise GrabugeError(f"the judge gave {len(values)} values for {len(outcomes)} outcomes")
        for outcome, value in zip(outcomes, values, strict=True):
            if not (isinstance(value, Real) and isfinite(value)):
                raise GrabugeError(f"the judge gave {value!r}, not a finite number, for {outcome}")
        return list(map(float, values))

    return checked
