"""The search, on made-up objectives whose best values are known."""

from random import Random

import pytest

from grabuge_arena.modes.tune.model import Duel
from grabuge_arena.modes.tune.parameters import ChoiceParameter, NumberParameter
from grabuge_arena.modes.tune.result import find
from grabuge_arena.modes.tune.search import Search, Trial


def spin(start, low=0, high=100):
    return NumberParameter("x", start, low, high, whole=True)


def searched(parameters, elo, *, fails=lambda *_: False, opponents=(), deals=(1000,)):
    search, random = Search(parameters, *deals), Random(1)

    def values(point):
        return [x.values[index] for x, index in zip(parameters, point, strict=True)]

    for number, size in enumerate(search.sizes):
        first, second = search.draw(number, 1)
        opponent = number % len(opponents) if opponents else 0
        theirs = opponents[opponent] if opponents else elo(*values(second))
        share = 1 / (1 + 10 ** ((theirs - elo(*values(first))) / 400))
        scores = [sum(2 * (random.random() < share) for _ in "ab") for _ in range(size)]
        if failed := tuple(x for x in (first, second) if fails(*values(x))):
            scores = [2 + 2 * (second in failed) - 2 * (first in failed)] * size
        outcome = Duel(first, None if opponents else second, scores, opponent)
        search.trials.append(Trial(outcome, failed))
    return find(search)


def tags(findings):
    return [", ".join(finding.tags) for finding in findings]


def hill(x, y, *_):
    return -((x - 70) ** 2 + (y - 30) ** 2) / 12


@pytest.mark.parametrize("opponents", [[], [-80], [-200, 0]])
def test_it_climbs_and_names_the_option_that_does_nothing(opponents):
    findings = searched([spin(30), spin(60), spin(50)], hill, opponents=opponents, deals=[2000])
    assert hill(*(finding.value for finding in findings)) > -25
    assert tags(findings) == ["matters", "matters", "seems not to matter"]


def test_it_stays_at_the_best_values_and_sees_that_they_matter():
    findings = searched([spin(70), spin(30)], hill)
    assert hill(*(finding.value for finding in findings)) > -5
    assert tags(findings) == ["matters", "matters"]


def test_narrow_options_leave_the_bound_at_which_they_start():
    findings = searched([spin(0, 0, 1), spin(3, 1, 3)], lambda x, y: 60 * x - 60 * abs(y - 2))
    assert [finding.value for finding in findings] == [1, 2]


def test_it_names_a_bound_that_it_runs_into():
    findings = searched([spin(40), spin(40)], lambda x, y: 5 * (x - y))
    assert tags(findings) == ["ran into its upper bound", "ran into its lower bound"]


def test_a_narrow_peak_in_a_generous_range_is_found():
    (finding,) = searched([spin(5, -1000, 1000)], lambda x: -8 * abs(x - 30))
    assert abs(finding.value - 30) <= 8


def test_it_stops_short_of_values_that_fail_and_still_tunes_the_rest():
    findings = searched([spin(30), spin(60), spin(50)], hill, fails=lambda x, *_: x > 55)
    assert 48 <= findings[0].value <= 55
    assert abs(findings[1].value - 30) <= 10
    assert sum(failed for _, _, failed in findings[0].tried[-20:]) <= 4


def test_it_steps_around_a_single_value_that_fails():
    parameters = [spin(2, 0, 9), spin(50)]
    findings = searched(parameters, lambda x, _: -40 * abs(x - 5), fails=lambda x, _: x == 5)
    assert findings[0].value in (4, 6)


def test_an_option_that_only_makes_the_bot_fail_is_not_said_to_matter():
    findings = searched([spin(30), spin(60), spin(50)], hill, fails=lambda *x: x[2] > 65)
    assert tags(findings)[:2] == ["matters", "matters"]
    assert findings[2].fails and findings[2].effect != "matters"


@pytest.mark.parametrize("best", "bcde")
def test_it_finds_the_best_choice_wherever_that_is_listed(best):
    parameters = [ChoiceParameter("x", "a", "abcde"), ChoiceParameter("y", False, (False, True))]
    findings = searched(parameters, lambda x, y: 90 * (x == best) + 60 * y)
    assert [finding.value for finding in findings] == [best, True]
    assert tags(findings) == ["matters", "matters"]


def test_a_choice_that_fails_says_nothing_of_its_neighbour():
    parameters = [ChoiceParameter("x", "a", "abc"), spin(50)]
    findings = searched(parameters, lambda x, _: 90 * (x == "c"), fails=lambda x, _: x == "b")
    assert (findings[0].value, findings[0].fails) == ("c", True)


def test_more_deals_keep_the_earlier_trials_and_sharpen_the_curves():
    short, long = (searched([spin(30), spin(60)], hill, deals=x) for x in ([100], [100, 2000]))
    assert long[0].tried[: len(short[0].tried)] == short[0].tried
    assert long[0].history[-1][0] == 2000
    assert hill(*(finding.value for finding in long)) > -5


def test_a_few_deals_are_no_ground_to_say_that_an_option_does_nothing():
    findings = searched([spin(50)] * 8, lambda *_: 0, deals=[10])
    assert set(tags(findings)) == {"unclear"}


@pytest.mark.parametrize("deals", [1, 5, 1000, 10**6])
def test_the_trials_fill_the_budget_and_a_quarter_can_be_played_at_once(deals):
    search = Search([spin(50)] * 8, deals)
    assert sum(search.sizes) == deals
    ready = [size for n, size in enumerate(search.sizes) if search.draw(n, 1)]
    assert deals / 5 <= sum(ready) <= max(1, deals / 3)
