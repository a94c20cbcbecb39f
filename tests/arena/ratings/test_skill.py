import math
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_arena.ratings.skill import DRAW_PROBABILITY, MU, SIGMA, Skills, trueskill

FRESH = (MU, SIGMA)


def rated(ratings, weights, half_points, draw_probability=DRAW_PROBABILITY, tau=0.0):
    skills = Skills(len(ratings), draw_probability)
    skills.mu = [mu for mu, _ in ratings]
    skills.variance = [sigma**2 + tau**2 for _, sigma in ratings]
    skills.rate(list(enumerate(weights)), half_points)
    pairs = zip(skills.mu, map(math.sqrt, skills.variance), strict=True)
    return [number for pair in pairs for number in pair]


@pytest.mark.parametrize(
    ("before", "half_points", "after"),
    [
        ([FRESH] * 2, 2, [29.396, 7.171, 20.604, 7.171]),
        ([FRESH] * 2, 1, [25, 6.458] * 2),
        ([FRESH] * 4, 2, [28.108, 7.774] * 2 + [21.892, 7.774] * 2),
        ([FRESH] * 4, 1, [25, 7.455] * 4),
        ([FRESH] * 8, 2, [27.198, 8.059] * 4 + [22.802, 8.059] * 4),
        (
            [(20, 8), (25, 6), (35, 7), (40, 5)],
            2,
            [29.698, 7.008, 30.455, 5.594, 27.575, 6.346, 36.211, 4.768],
        ),
    ],
)
def test_moserwares_published_values_hold(before, half_points, after):
    weights = [1] * (len(before) // 2) + [-1] * (len(before) // 2)
    assert rated(before, weights, half_points, 0.1, 25 / 300) == pytest.approx(after, abs=1e-3)


def bots_of_a_side():
    bot = st.tuples(st.floats(10, 40), st.floats(0.05, SIGMA), st.integers(1, 3))
    return st.lists(bot, min_size=1, max_size=4)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(bots_of_a_side(), bots_of_a_side(), st.integers(0, 2))
def test_the_closed_form_agrees_with_the_library(first, second, half_points):
    library = trueskill.TrueSkill(tau=0, draw_probability=DRAW_PROBABILITY)
    sides = first, second
    shares = [[bot[2] / sum(each[2] for each in side) for bot in side] for side in sides]
    groups = [[library.create_rating(mu, sigma) for mu, sigma, _ in side] for side in sides]
    after = library.rate(groups, [2 - half_points, half_points], shares)
    expected = [number for side in after for rating in side for number in rating]
    weights = shares[0] + [-share for share in shares[1]]
    # The library's own normal distribution is approximate, which shows in a narrow draw.
    tolerance = 2e-3 if half_points == 1 else 1e-4
    ours = rated([bot[:2] for bot in first + second], weights, half_points)
    assert ours == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("gap", [100, 180, 190, 232, 1000, 1e6])
@pytest.mark.parametrize("half_points", [1, 2])
def test_a_huge_upset_moves_both_bots_by_their_share_of_the_gap(gap, half_points):
    low, low_sigma, high, high_sigma = rated([(0, 1), (gap, 1)], [1, -1], half_points)
    share = 1 / (2 + 2 * (25 / 6) ** 2)
    assert low == pytest.approx(gap * share, rel=0.01)
    assert high == pytest.approx(gap - low)
    assert low_sigma == high_sigma == pytest.approx(math.sqrt(1 - share), rel=1e-3)


def test_a_certain_win_changes_nothing():
    assert rated([(1000, 1), (0, 1)], [1, -1], 2) == [1000, 1, 0, 1]


def test_compiling_the_library_afresh_shows_no_warning(tmp_path):
    done = subprocess.run(
        [sys.executable, "-W", "always", "-c", "import grabuge_arena.ratings.skill"],
        env=os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
