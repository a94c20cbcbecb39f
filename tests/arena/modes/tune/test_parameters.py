"""Which options are tuned, and within what."""

import re

import pytest

from grabuge_arena.modes.tune.parameters import ChoiceParameter, NumberParameter, choose_parameters
from grabuge_protocol import GrabugeError
from grabuge_protocol.wire.options import parse_option

DECLARED = """Depth type spin default 3 min 1 max 9
Greed type float default 0.25 min -1 max 1
Fixed type spin default 2 min 2 max 2
Loose type spin default 40
Floor type float default 0 min 0 max inf
Block type check default true
Style type combo default calm var calm var wild var sly
Book type string default"""
OPTIONS = {x.name: x for x in (parse_option(f"option name {x}") for x in DECLARED.split("\n"))}


def test_every_number_with_a_choice_is_tuned_and_missing_bounds_follow_the_start():
    assert choose_parameters("mine", OPTIONS, {"Depth": 5}, []) == [
        NumberParameter("Depth", 5, 1, 9, whole=True),
        NumberParameter("Greed", 0.25, -1, 1, whole=False),
        NumberParameter("Loose", 40, 0, 80, whole=True),
        NumberParameter("Floor", 0, 0, 1, whole=False),
    ]


def test_a_range_may_be_negative_and_leave_out_the_start():
    depth, greed = choose_parameters("mine", OPTIONS, {}, ["greed = -0.5 : -0.1", "Depth"])
    assert (depth.low, depth.high) == (1, 9)
    assert (greed.start, greed.low, greed.high, greed.origin) == (0.25, -0.5, -0.1, -0.1)


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        (["Deep"], 'has no option "Deep". It declares Depth (a whole number from 1 up to 9)'),
        ([""], 'has no option ""'),
        (["Book"], "Book (one line of text) can't be tuned"),
        (["Style=wild"], "no other value"),
        (["Style=wild,tame"], 'can\'t be "tame"'),
        (["Fixed"], "no other value"),
        (["Depth", "depth=1:4"], '"Depth" twice'),
        (["Depth="], "must look like NAME=LOW:HIGH"),
        (["Depth=1-4"], "must look like NAME=LOW:HIGH"),
        (["Depth=4:2"], "LOW must be less than HIGH"),
        (["Depth=4:4"], "LOW must be less than HIGH"),
        (["Depth=1:10"], 'from 1 up to 9) can\'t be "10"'),
        (["Depth=1.5:3"], 'can\'t be "1.5"'),
        (["Greed=nan:1"], 'can\'t be "nan"'),
        (["Floor=0:inf"], "must lie between"),
    ],
)
def test_a_bad_name_or_range_is_explained(wanted, cause):
    with pytest.raises(GrabugeError, match=re.escape(cause)):
        choose_parameters("mine", OPTIONS, {}, wanted)


def test_a_check_or_a_combo_is_tuned_if_it_is_named():
    block, style = choose_parameters("mine", OPTIONS, {}, ["style=SLY, wild", "Block"])
    assert block == ChoiceParameter("Block", True, (False, True))
    assert (style.start, style.values, style.origin) == ("calm", ("sly", "wild"), "sly")


def test_too_many_options_are_refused():
    many = {f"x{n}": OPTIONS["Depth"] for n in range(101)}
    with pytest.raises(GrabugeError, match="at most 100"):
        choose_parameters("mine", many, {}, [])


@pytest.mark.parametrize(
    ("start", "low", "high"),
    [(0, 0, 1), (7, -3, 7), (200, 1, 10**14), (1e-9, 0.0, 1e-7), (1000.5, 1000.1, 1000.9)],
)
def test_the_values_span_the_range_and_keep_their_type(start, low, high):
    parameter = NumberParameter("x", start, low, high, whole=isinstance(start, int))
    values = parameter.values
    assert (values[0], values[-1], start in values) == (low, high, True)
    assert {type(value) for value in values} == {type(start)}
    assert max(len(str(value)) for value in values) <= 15
    assert parameter.places == sorted(set(parameter.places))


def test_a_very_wide_range_is_searched_by_ratios():
    values = NumberParameter("Nodes", 200, 1, 100_000, whole=True).values
    assert sum(value < 1000 for value in values) > 25
