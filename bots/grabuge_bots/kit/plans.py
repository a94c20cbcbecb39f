"""The built-in bots' search, for any bot. The core is loaded when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from os import PathLike

from grabuge_bots.core.outcome import Outcome, Plan
from grabuge_bots.kit.request import Request
from grabuge_protocol import RANKS, Game, GrabugeError, Magazine, Result, View
from grabuge_protocol.wire.position import format_position

OwnJudge = Callable[[View, Sequence[Outcome]], Iterable[float]]
Judge = str | PathLike[str] | OwnJudge


def best_plans(
    request: Request | Game, count: int = 3, *, judge: Judge = "master", nodes: int = 200
) -> list[Plan]:
    """Search the turn up to the next hidden card, and return up to `count` plans, best first.

    `judge` is the name of a built-in bot that searches, a weights file, or a function of a view
    and a tuple of outcomes that gives each its value to the mover's team, in magazine cards.
    """
    from grabuge_bots.core.binding import CView
    from grabuge_bots.core.engine import Search
    from grabuge_bots.kit.judges import own_search, player_for

    _check_whole(count=count, nodes=nodes)
    time: float
    if isinstance(request, Request):
        line, time = request.position, request.time
    elif isinstance(request, Game):
        if request.result:
            raise GrabugeError("the game is over, so there is no turn to plan")
        line, time = format_position(request.view()), float("inf")
    else:
        raise GrabugeError(f"best_plans takes a Request or a Game, not {request!r}")
    parsed = CView.parse(line, request.rules)
    if not callable(judge):
        return own_search().plans(parsed, player_for(judge, nodes), count, time)
    view = request.view if isinstance(request, Request) else request.view()

    def values(their_card: int, outcomes: tuple[Outcome, ...]) -> list[float]:
        seen = _after_giving(RANKS[their_card], view) if view.phase == "penalty" else view
        return _checked(judge(seen, outcomes), outcomes)

    # The judge may search too, so this search has memory of its own.
    return Search().plans_judged_by(values, parsed, nodes, count, time)


def play_out(game: Game, judge: Judge | Sequence[Judge] = "master", *, nodes: int = 200) -> Result:
    """Finish a copy of `game`, each seat making its best plan. Each team may have its judge."""
    from grabuge_bots.core.binding import CGame
    from grabuge_bots.kit.judges import own_search, player_for

    _check_whole(nodes=nodes)
    if not isinstance(game, Game):
        raise GrabugeError(f"play_out takes a Game, such as request.sample(), not {game!r}")
    judges = (
        list(judge) if isinstance(judge, Sequence) and not isinstance(judge, str) else [judge] * 2
    )
    if len(judges) != 2:
        raise GrabugeError(f"give one judge, or one for each of the 2 teams, not {len(judges)}")
    players = [player_for(each, nodes) for each in judges if not callable(each)]
    if len(players) == 2 and not game.result:
        copy = CGame.copy_of(game)
        own_search().play_out(copy, *players)
        return copy.result()
    game = game.copy()
    while not game.result:
        [plan] = best_plans(game, 1, judge=judges[game.seat % 2], nodes=nodes)
        if not any(map(game.apply, plan.moves)):
            raise GrabugeError("no game leads to this position")
    return game.result


def _check_whole(**numbers: int) -> None:
    for name, number in numbers.items():
        if not isinstance(number, int) or number < 1:
            raise GrabugeError(f"{name} must be a whole number from 1, not {number!r}")


def _after_giving(card: str, view: View) -> View:
    """The view once the penalty is taken."""
    magazines = list(view.magazines)
    magazines[1 - view.team] = Magazine(card, magazines[1 - view.team].size + 1)
    return view._replace(
        phase="play",
        hand=view.hand.replace(card, "", 1),
        magazines=(magazines[0], magazines[1]),
        hands=tuple(size - (seat == view.seat) for seat, size in enumerate(view.hands)),
    )


def _checked(given: object, outcomes: Sequence[Outcome]) -> list[float]:
    """What an author's judge returned, as floats. Wrong values raise GrabugeError."""
    from math import isfinite
    from numbers import Real

    if not isinstance(given, Iterable):
        raise GrabugeError(f"a judge must return a value for each outcome, not {given!r}")
    values = list(given)
    if len(values) != len(outcomes):
        raise GrabugeError(f"the judge gave {len(values)} values for {len(outcomes)} outcomes")
    for outcome, value in zip(outcomes, values, strict=True):
        if not ((type(value) is float or isinstance(value, Real)) and isfinite(value)):
            raise GrabugeError(f"the judge gave {value!r}, not a finite number, for {outcome}")
    return list(map(float, values))
