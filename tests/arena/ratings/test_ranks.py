from itertools import permutations

import pytest

from grabuge_arena.results.standings import compute_standings
from tests.arena.ratings.leagues import match, mixed, same, simulated

SKILLS = {"a": 3, "b": 1, "c": 0.5, "d": 0, "e": -1, "f": -3}


def ranks(standings):
    return [(row.name, row.rank, row.rank_low, row.rank_high) for row in standings.rows]


@pytest.mark.parametrize("matches", [same(SKILLS), mixed(SKILLS), same(SKILLS)[:1]])
def test_a_round_robin_follows_the_score_and_equal_scores_share_a_rank(matches):
    ties = 0
    for seed in range(25):
        standings = compute_standings(SKILLS, simulated(SKILLS, matches, 2, seed=seed))
        rows = [row for row in standings.rows if row.games]
        for row in rows:
            assert row.rank == 1 + sum(other.score > row.score for other in rows)
        ties += len(rows) - len({row.rank for row in rows})
    assert ties


def test_fixed_partnerships_with_equal_scores_share_a_rank():
    games = match("ab", "cd", WW=3) + match("cd", "ef", WW=3) + match("ef", "ab", WW=3)
    assert {row.rank for row in compute_standings("abcdef", games).rows} == {1}


def test_on_an_uneven_schedule_skill_outranks_the_score_and_a_note_says_why():
    games = match("a", "b", WW=20, WL=20) + match("b", "c", WW=20, WL=20)
    games += match("c", "d", WW=38, WL=2)
    standings = compute_standings("abcd", games)
    assert [row.name for row in standings.rows] == list("abcd")
    assert any(note.startswith("b ranks above c with a lower score") for note in standings.notes)


@pytest.mark.parametrize("seats", [1, 2])
def test_in_a_gauntlet_equal_records_against_the_same_opponents_share_a_rank(seats):
    def meet(one, other, **deals):
        return match(one * seats, other * seats, **deals)

    games = meet("a", "x", WW=10) + meet("a", "y", LL=10)
    games += meet("b", "x", WW=6, LL=4) + meet("b", "y", WW=4, LL=6)
    games += meet("c", "x", WW=9, LL=1) + meet("c", "y", LL=10) + meet("x", "y", LL=30)
    rows = {row.name: row for row in compute_standings("abcxy", games).rows}
    assert rows["a"].skill != pytest.approx(rows["b"].skill)
    assert [rows[name].rank for name in "yabcx"] == [1, 2, 2, 4, 5]


def test_equal_records_against_different_opponents_do_not():
    games = match("a", "x", WL=10) + match("b", "y", WL=10) + match("x", "y", WW=30, LL=5)
    rank = {row.name: row.rank for row in compute_standings("abxy", games).rows}
    assert rank["a"] < rank["b"]


def test_a_range_holds_the_places_of_the_bots_that_luck_could_swap():
    games = match("a", "b", WW=40) + match("a", "c", WW=40) + match("b", "c", WW=6, WL=30, LL=4)
    assert ranks(compute_standings("abcz", games)) == [
        ("a", 1, 1, 1),
        ("b", 2, 2, 3),
        ("c", 3, 2, 3),
        ("z", None, None, None),
    ]


def test_a_range_allows_for_bots_that_the_schedule_cannot_compare():
    games = match("a", "b", WW=500) + match("c", "d", WW=300, WL=200)
    assert ranks(compute_standings("abcd", games)) == [
        ("a", 1, 1, 3),
        ("c", 2, 1, 3),
        ("d", 3, 2, 4),
        ("b", 4, 2, 4),
    ]


def test_there_is_one_order_though_late_wins_lift_the_rating():
    standings = compute_standings("ab", match("a", "b", WW=12) + match("a", "b", LL=8))
    first, second = standings.to_dict()["standings"]
    assert (first["name"], first["rank"]) == ("a", 1)
    assert first["rating"] < second["rating"]
    assert standings.too_close == "Too close to call: a and b."


def test_bots_in_a_circle_tie_whatever_their_names():
    for a, b, c in permutations("abc"):
        games = match(a, b, WW=2) + match(b, c, WW=2) + match(c, a, WW=2)
        assert ranks(compute_standings("abc", games)) == [(name, 1, 1, 3) for name in "abc"]
