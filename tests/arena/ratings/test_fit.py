from itertools import combinations
from statistics import NormalDist

import numpy as np
import pytest

from benchmarks.calibration import crashing_league
from grabuge_arena.ratings.skill import BETA, SIGMA
from grabuge_arena.results.standings import compute_standings
from tests.arena.ratings.leagues import match, mixed, same, simulated


def reach(games):
    row = compute_standings("ab", games).rows[0]
    return row.skill_high - row.skill


def test_the_fit_is_on_trueskills_scale_about_a_mean_of_25():
    a, b = compute_standings("ab", match("a", "b", WW=900, WL=600, LL=100)).rows
    assert a.skill - b.skill == pytest.approx(NormalDist().inv_cdf(0.75) * BETA * 2**0.5, rel=1e-3)
    assert a.skill + b.skill == pytest.approx(50)


def test_the_fit_does_not_depend_on_the_order_of_deals():
    wins, losses = match("a", "b", WW=30), match("a", "b", LL=20)
    early, late = (
        next(row for row in compute_standings("ab", games).rows if row.name == "a")
        for games in (wins + losses, losses + wins)
    )
    assert abs(early.mu - late.mu) > 1
    assert (early.skill, early.skill_low) == pytest.approx((late.skill, late.skill_low))


def test_a_draw_is_half_a_win():
    drawn, split = match("a", "b", WW=500, DD=500), match("a", "b", WW=500, WL=500)
    skills = [compute_standings("ab", games).rows[0].skill for games in (drawn, split)]
    assert skills[0] == pytest.approx(skills[1])


def test_a_deal_is_one_observation():
    unrelated = reach(match("a", "b", WW=500, WL=1000, LL=500))
    assert reach(match("a", "b", WW=1000, LL=1000)) == pytest.approx(unrelated * 2**0.5, rel=0.01)
    assert reach(match("a", "b", WW=125, WL=1750, LL=125)) == pytest.approx(unrelated / 2, rel=0.01)


def test_games_without_their_twins_count_as_unrelated():
    unrelated = reach(match("a", "b", WW=250, WL=500, LL=250))
    assert reach(match("a", "b", WW=1000, LL=1000)[::2]) == pytest.approx(unrelated, rel=0.01)


def test_a_few_level_deals_do_not_prove_equality():
    assert reach(match("a", "b", WL=5)) > 0.8 * reach(match("a", "b", WW=1, WL=3, LL=1))


def test_a_clean_sweep_is_given_the_mean_of_its_posterior():
    gaps = np.linspace(-60, 60, 2001)
    chances = np.array([NormalDist(0, BETA * 2**0.5).cdf(gap) for gap in gaps])
    mass = chances**100 * np.exp(-(gaps**2) / (4 * SIGMA**2))
    standings = compute_standings("ab", match("a", "b", WW=50))
    a, b = standings.rows
    assert a.skill - b.skill == pytest.approx(np.average(gaps, weights=mass), rel=0.005)
    assert a.chance_above_next > 0.999
    assert any(note.startswith("a won every game") for note in standings.notes)
    assert any(note.startswith("b lost every game") for note in standings.notes)


def test_intervals_cover_the_truth_about_95_times_in_100():
    skills, covered = {"a": 28, "b": 25.5, "c": 25, "d": 24.5, "e": 22}, []
    for seed in range(200):
        rows = compute_standings("abcde", simulated(skills, mixed("abcde"), 8, seed=seed)).rows
        covered += [row.skill_low < skills[row.name] < row.skill_high for row in rows]
    assert 0.93 < np.mean(covered) < 0.97


def test_close_neighbours_share_one_sentence():
    tier = dict(zip("abcdefgh", [3, 3, 2, 1, 1, 1, 1, 0], strict=True))
    games = []
    for one, other in combinations(tier, 2):
        games += match(one, other, WW=10 * (tier[one] - tier[other]), WL=40)
    assert compute_standings(tier, games).too_close == (
        "Too close to call: a and b; neighbours from d down to g."
    )
    assert compute_standings("ab", match("a", "b", WW=50)).too_close is None


def test_bots_that_beat_each_other_in_a_circle_get_wider_intervals():
    def circle(**deals):
        games = [game for pair in ("ab", "bc", "ca") for game in match(*pair, **deals)]
        return compute_standings("abc", games)

    level, circular = circle(WW=50, WL=100, LL=50), circle(WW=90, WL=100, LL=10)
    assert circular.rows[0].skill_high - 25 > 3 * (level.rows[0].skill_high - 25)
    assert "times as wide" in circular.notes[-1]
    assert "times as wide" not in level.notes[-1]


@pytest.mark.parametrize(("losing", "winning"), [(0.3, 0.3), (1, 0), (0, 0.5)])
def test_an_offender_does_not_tell_twins_apart(losing, winning):
    rng = np.random.default_rng(0)
    fits = [crashing_league(rng, 30, 200, losing, winning) for _ in range(60)]
    assert np.mean([abs(fit.gaps.diagonal(1)[::2]) > 1.96 for fit in fits]) < 0.09


def test_bots_that_only_play_as_partners_cannot_be_separated():
    games = match("ab", "cc", WW=9, LL=5) + match("ab", "dd", WW=9) + match("cc", "dd", WW=9)
    standings = compute_standings("abcd", games)
    assert next(row for row in standings.rows if row.name == "a").chance_above_next is None
    assert standings.notes[0].startswith("These matches can't compare a with b")


def test_groups_that_never_meet_cannot_be_compared():
    standings = compute_standings("abcd", match("a", "b", WW=9, LL=1) + match("c", "d", WL=9))
    assert [row.chance_above_next is None for row in standings.rows] == [True, False, True, True]
    assert "can't compare a with c or d with b" in standings.warnings[0]


@pytest.mark.parametrize("schedule", [same, mixed])
def test_a_round_robin_separates_every_pair(schedule):
    games = simulated(dict.fromkeys("abcd", 0), schedule("abcd"), 1)
    assert compute_standings("abcd", games).warnings == ()
