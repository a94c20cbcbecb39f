"""`best_plans`, the search as an author uses it."""

import numpy as np
import pytest

from grabuge_bots import Outcome, Request, best_plans, play_game
from grabuge_bots.builtin import load_builtin
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.wire.position import format_position
from tests.protocol.positions import at

POSITION = "hand 349JK centre 2 magazines 5:9,Q:9 tables 87/-/T/-,-/-/-/-"


def request_at(position, time=10**9):
    game = at(position, players=2, stock="23456789TJ" * 6)
    return Request.from_position(format_position(game.view()), game.rules, time=time)


@pytest.mark.parametrize("name", ["planner", "expert", "master"])
def test_the_first_plan_is_what_the_built_in_plays(name):
    builtin = load_builtin(name)

    def choose(request):
        position = format_position(request.view)
        asked = Request.from_position(position, request.rules, options=builtin.options, time=10**9)
        moves = best_plans(request, judge=name)[0].moves
        assert moves == builtin.choose(asked)
        return moves

    assert play_game([choose, "greedy"], Rules(4, turn_limit=12), time=10**9).turns == 12


@pytest.mark.parametrize("phase", ["play", "penalty"])
def test_plans_are_different_legal_replies_from_the_best_down(phase):
    request = request_at(f"phase {phase} {POSITION}")
    plans = best_plans(request, 8, judge="planner")
    assert len({plan.moves for plan in plans}) == 8
    assert [plan.value for plan in plans] == sorted((plan.value for plan in plans), reverse=True)
    assert plans[:3] == best_plans(request, judge="planner")
    for plan in plans:
        game = request.sample()
        assert [game.apply(move) for move in plan.moves][-2:] == [False, True]


def test_an_authors_judge_decides():
    def hoard(view, outcomes):
        assert view == request.view
        assert all(isinstance(outcome, Outcome) for outcome in outcomes)
        return np.array(
            [
                (each.kind == "end") * (9 + len(each.hand) + 2 * ("TK" in each.piles))
                for each in outcomes
            ]
        )

    request = request_at(POSITION)
    [plan] = best_plans(request, 1, judge=hoard)
    assert (plan.moves, plan.value, type(plan.value)) == (("dKc", "end"), 15.0, float)
    assert plan.outcome == ("end", "349J", "2", ("", "", "87", "TK"), 60)


@pytest.mark.parametrize("phase", ["play", "penalty"])
def test_a_winning_plan_comes_alone_whatever_the_judge_says(phase):
    request = request_at(f"phase {phase} hand 349JK centre 2 magazines 5:1,Q:9")
    [plan] = best_plans(request, judge=lambda view, outcomes: [0] * len(outcomes))
    assert (plan.moves[-3:], plan.value) == (("h3", "h4", "m"), 1000)


def test_few_nodes_or_no_time_shorten_the_search():
    position = "hand A2479 centre 36 magazines Q:9,Q:9 tables 85/3/-/-,-/-/-/-"

    def judged(time, nodes):
        return best_plans(request_at(position, time), judge="planner", nodes=nodes)[0].nodes

    assert judged(0, 200) < judged(10**9, 1) < judged(10**9, 200)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"count": 0}, "count must be a whole number from 1, not 0"),
        ({"nodes": 2.5}, "nodes must be a whole number from 1, not 2.5"),
        ({"judge": "book"}, 'one of "planner", "expert", "master", not \'book\''),
        ({"judge": lambda view, outcomes: 1.0}, "a value for each outcome, not 1.0"),
        ({"judge": lambda view, outcomes: [1.0]}, "gave 1 values for 3 outcomes"),
        ({"judge": lambda view, outcomes: [None] * 3}, "gave None, not a finite number"),
        ({"judge": lambda view, outcomes: [np.nan] * 3}, "gave nan, not a finite number"),
        ({"judge": lambda view, outcomes: np.zeros((3, 2))}, "not a finite number"),
    ],
)
def test_a_wrong_argument_or_value_is_named(arguments, cause):
    with pytest.raises(GrabugeError, match=cause):
        best_plans(request_at(POSITION), **arguments)
