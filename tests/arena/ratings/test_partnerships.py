import random

import pytest

from grabuge_arena.results.standings import compute_standings
from tests.arena.ratings.leagues import match, mixed, same, simulated

SKILLS = dict(zip("abcdef", [3, 2, 1, 0, -1, -2], strict=True))


def test_a_bad_partnership_of_good_bots_stands_out():
    standings = compute_standings(SKILLS, simulated(SKILLS, mixed(SKILLS), 100, {("a", "b"): -2}))
    worst = standings.partnerships[-1]
    assert (len(standings.partnerships), standings.no_partnerships) == (15, None)
    assert (worst.bots, worst.games, worst.stands_out) == (("a", "b"), 1200, True)
    assert -3 < worst.low < -2 < worst.high < -1


def test_luck_alone_seldom_makes_one_stand_out():
    leagues = [
        compute_standings(SKILLS, simulated(SKILLS, mixed(SKILLS), 10, seed=seed)).partnerships
        for seed in range(60)
    ]
    assert sum(any(not each.low < 0 < each.high for each in found) for found in leagues) > 20
    assert sum(any(each.stands_out for each in found) for found in leagues) <= 7


def test_forfeits_do_not_make_a_bot_seem_a_good_partner():
    rng, games = random.Random(0), []
    for game in simulated(SKILLS, mixed(SKILLS), 100):
        if "a" in game.seats and rng.random() < 0.4:
            seat = game.seats.index("a")
            game = game._replace(winner=1 - seat % 2, offender=seat)
        games.append(game)
    found = compute_standings(SKILLS, games).partnerships
    assert len(found) == 15
    assert not any(each.stands_out for each in found)


def test_four_bots_at_four_seats_fit_exactly():
    standings = compute_standings("abcd", simulated(SKILLS, mixed("abcd"), 20, {("a", "b"): -5}))
    assert standings.partnerships == ()
    assert "exactly" in standings.no_partnerships


def test_a_side_that_meets_one_other_cannot_be_told_from_it():
    sides = ["abc def", "abd cef", "abe cdf", "abf cde", "acd bef", "ace bdf", "acf bde"]
    games = [game for pair in sides for game in match(*pair.split(), WW=3, LL=2)]
    standings = compute_standings(SKILLS, games)
    assert standings.partnerships == ()
    assert "too few others" in standings.no_partnerships


@pytest.mark.parametrize("matches", [same("abc"), [("a", "b"), ("b", "c"), ("a", "c")]])
def test_a_league_without_mixed_sides_says_nothing_of_partnerships(matches):
    standings = compute_standings("abc", simulated(SKILLS, matches, 5))
    assert standings.no_partnerships == "No side holds two different bots."
    assert not any("partnership" in note for note in standings.notes)
