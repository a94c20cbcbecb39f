import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_arena.ratings.sprt import (
    SequentialTest,
    elo_interval,
    evenly_spaced,
    log_likelihood_ratio,
)
from grabuge_protocol import GrabugeError


def until_a_verdict(test, *pattern):
    while not test.verdict and test.deals < 5000:
        test.add(pattern[test.deals % len(pattern)])
    return test


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "llr"),
    [
        ([21184, 40708, 21404], 0.5, 2.5, -1.57),
        ([57030, 106593, 57433], 0, 2, -2.59),
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07),
        ([871, 26175, 55983, 26678, 821], 0, 2, -4.98),
    ],
)
def test_the_ratio_matches_fastchess(counts, elo0, elo1, llr):
    assert log_likelihood_ratio(evenly_spaced(counts), elo0, elo1) == pytest.approx(llr, abs=0.01)


@pytest.mark.parametrize(
    ("counts", "lead", "reach"),
    [([34, 54, 63, 64, 75], 55.58, 27.65), ([332, 433, 498, 333, 334], -8.64, 10.33)],
)
def test_elo_matches_fastchess(counts, lead, reach):
    test = SequentialTest(0, 20)
    for points, count in enumerate(counts):
        for _ in range(count):
            test.add(points)
    elo, low, high = test.elo
    assert (test.counts, test.deals) == (tuple(counts), sum(counts))
    assert (elo, (high - low) / 2) == pytest.approx((lead, reach), abs=0.01)


def test_the_bounds_follow_the_risks():
    assert SequentialTest(0, 20).bounds == pytest.approx((-2.9444, 2.9444), abs=1e-4)
    expected = math.log(0.2 / 0.99), math.log(0.8 / 0.01)
    assert SequentialTest(0, 20, alpha=0.01, beta=0.2).bounds == pytest.approx(expected)


@pytest.mark.parametrize(
    ("elo0", "elo1", "points", "verdict"),
    [
        (0, 20, 4, "H1"),
        (0, 20, 0, "H0"),
        (0, 20, 2, "H0"),
        (-20, 0, 2, "H1"),
        (-20, 20, 2, "H0"),
    ],
)
def test_deals_that_are_all_alike_reach_a_verdict_with_finite_numbers(elo0, elo1, points, verdict):
    test = until_a_verdict(SequentialTest(elo0, elo1), points)
    elo, low, high = test.elo
    assert test.verdict == verdict
    assert 20 < test.deals < 60
    assert math.isfinite(test.llr)
    assert -1200 <= low <= elo <= high <= 1200
    assert high - low > 20


def test_before_any_deal_nothing_is_known():
    test = SequentialTest(0, 20)
    assert (test.llr, test.deals, test.verdict, test.elo) == (0, 0, None, (0, -1200, 1200))


def test_one_won_deal_does_not_show_a_lead():
    assert elo_interval([0, 0, 0, 0, 1])[1] < 0


def test_the_first_verdict_stands():
    test = until_a_verdict(SequentialTest(0, 20), 4, 2, 2)
    for _ in range(500):
        test.add(0)
    assert test.llr < test.bounds[0]
    assert test.verdict == "H1"


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from([0, 0, 1, 7, 300, 10**6]), min_size=5, max_size=5),
    st.floats(-1200, 1100),
    st.floats(0.1, 100),
)
def test_the_ratio_is_the_same_from_the_other_side_and_rises_with_a_win(counts, elo0, width):
    llr = log_likelihood_ratio(evenly_spaced(counts), elo0, elo0 + width)
    mirrored = log_likelihood_ratio(evenly_spaced(counts[::-1]), -elo0 - width, -elo0)
    assert llr == pytest.approx(-mirrored, rel=1e-6, abs=1e-5)
    more = evenly_spaced([*counts[:4], counts[4] + 5])
    assert log_likelihood_ratio(more, elo0, elo0 + width) > llr


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ((5, 5), "less than elo1"),
        ((20, 0), "less than elo1"),
        ((math.nan, 5), "elo0 must be from"),
        ((0, math.inf), "elo1 must be from"),
        ((0, 1e6), "elo1 must be from"),
        ((0, 5, 0), "alpha"),
        ((0, 5, math.nan), "alpha"),
        ((0, 5, 0.05, 0.5), "beta"),
    ],
)
def test_bad_settings_are_refused(values, cause):
    with pytest.raises(GrabugeError, match=cause):
        SequentialTest(*values)


@pytest.mark.parametrize("points", [-1, 5, 0.5])
def test_an_impossible_score_is_refused(points):
    with pytest.raises(GrabugeError, match="quarter points"):
        SequentialTest(0, 20).add(points)
