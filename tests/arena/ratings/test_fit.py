from statistics import NormalDist

import numpy as np
import pytest

from grabuge_arena.ratings.skill import BETA, SIGMA
from grabuge_arena.ratings.standings import compute_standings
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


def test_the_promised_deals_settle_a_close_pair():
    def after(tens):
        return compute_standings("ab", match("a", "b", WW=3 * tens, WL=5 * tens, LL=2 * tens))

    (close,) = after(5).unsettled
    assert f"About {close.more_deals} more deals a match" in after(5).notes[1]
    needed = 5 + close.more_deals / 10
    assert after(int(needed * 0.85)).unsettled
    assert not after(int(needed * 1.15)).unsettled


def test_level_bots_get_no_guess_at_the_deals_needed():
    standings = compute_standings("ab", match("a", "b", WL=50))
    assert standings.unsettled[0].more_deals is None
    assert standings.rows[0].chance_above_next == pytest.approx(0.5)
    assert standings.swap_factor is None


def test_people_get_the_order_of_the_fit_and_scripts_that_of_the_rating():
    standings = compute_standings("ab", match("a", "b", WW=60) + match("a", "b", LL=20))
    assert [row.name for row in standings.rows] == ["b", "a"]
    assert [(row.name, row.rank) for row in standings.ranked] == [("a", 1), ("b", 2)]
    assert standings.rows[0].chance_above_next < 0.001
    assert standings.ranked[0].chance_above_next > 0.999


def test_bots_that_only_play_as_partners_cannot_be_separated():
    games = match("ab", "cc", WW=9, LL=5) + match("ab", "dd", WW=9) + match("cc", "dd", WW=9)
    standings = compute_standings("abcd", games)
    assert ("a", "b") in standings.inseparable
    assert ("c", "d") not in standings.inseparable
    assert next(row for row in standings.rows if row.name == "a").chance_above_next is None
    assert standings.notes[0].startswith("a and b only ever play as partners")


def test_groups_that_never_meet_cannot_be_compared():
    standings = compute_standings("abcd", match("a", "b", WW=9, LL=1) + match("c", "d", WL=9))
    assert {"".join(sorted(pair)) for pair in standings.inseparable} == {"ac", "ad", "bc", "bd"}
    assert "nor 3 other pairs" in standings.notes[0]


@pytest.mark.parametrize("schedule", [same, mixed])
def test_a_round_robin_separates_every_pair(schedule):
    games = simulated(dict.fromkeys("abcd", 0), schedule("abcd"), 1)
    assert compute_standings("abcd", games).inseparable == ()


def test_a_hopeless_partner_is_named_as_the_cause_of_wide_intervals():
    games = simulated({"a": 2, "b": 1, "c": 0, "d": -60}, mixed("abcd"), 20)
    notes = compute_standings("abcd", games).notes
    assert any(note.startswith("A side with d nearly always") for note in notes)


@pytest.mark.parametrize(
    ("deals", "factor"),
    [
        ({"WW": 100, "WL": 200, "LL": 100}, 1),
        ({"WW": 50, "WL": 300, "LL": 50}, 2),
        ({"WW": 100, "DD": 200, "LL": 100}, 0.5),
    ],
)
def test_the_swap_factor_compares_a_deal_with_two_unrelated_games(deals, factor):
    standings = compute_standings("ab", match("a", "b", **deals))
    assert standings.swap_factor == pytest.approx(factor, rel=0.01)
    assert any("2.0 times as many games" in note for note in standings.notes) == (factor == 2)
    assert any("sides swapped" in note for note in standings.notes) == (factor == 2)
