from itertools import pairwise, permutations

import pytest

from grabuge_arena.ratings.standings import compute_standings
from tests.arena.ratings.leagues import match, mixed, same, simulated

SKILLS = {"a": 3, "b": 1, "c": 0.5, "d": 0, "e": -1, "f": -3}


def ranks(standings):
    return [(row.name, row.rank, row.rank_low, row.rank_high) for row in standings.ranked]


@pytest.mark.parametrize("matches", [same(SKILLS), mixed(SKILLS), same(SKILLS)[:1]])
def test_a_round_robin_follows_the_score_and_equal_scores_share_a_rank(matches):
    ties = 0
    for seed in range(25):
        standings = compute_standings(SKILLS, simulated(SKILLS, matches, 2, seed=seed))
        rows = [row for row in standings.ranked if row.games]
        for row in rows:
            assert row.rank == 1 + sum(other.score > row.score for other in rows)
        ties += len(rows) - len({row.rank for row in rows})
    assert ties


def test_fixed_partnerships_with_equal_scores_share_a_rank():
    games = match("ab", "cd", WW=3) + match("cd", "ef", WW=3) + match("ef", "ab", WW=3)
    assert {row.rank for row in compute_standings("abcdef", games).ranked} == {1}


def test_on_an_uneven_schedule_skill_outranks_the_score_and_a_note_says_why():
    games = match("a", "b", WW=20, WL=20) + match("b", "c", WW=20, WL=20)
    games += match("c", "d", WW=38, WL=2)
    standings = compute_standings("abcd", games)
    assert standings.ranked_by == "skill"
    assert [row.name for row in standings.ranked] == list("abcd")
    assert any(note.startswith("b ranks above c with a lower score") for note in standings.notes)


def test_an_unfinished_round_robin_is_ranked_by_skill():
    games = list(simulated(SKILLS, same(SKILLS), 2))
    assert compute_standings(SKILLS, games).ranked_by == "score"
    assert compute_standings(SKILLS, games[:-2]).ranked_by == "skill"


def test_a_partners_forfeit_costs_no_rank():
    games = list(simulated(SKILLS, mixed(SKILLS), 1))
    games[0] = games[0]._replace(offender=1 - games[0].winner)
    standings = compute_standings(SKILLS, games)
    assert standings.ranked_by == "skill"
    for above, below in pairwise(standings.ranked):
        assert above.skill > below.skill or above.rank == below.rank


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


def test_the_notes_are_about_neighbours_in_the_order_shown():
    # b's wins come last, which lifts its rating above a's.
    games = match("a", "b", WW=12) + match("a", "b", LL=8)
    standings = compute_standings("ab", games)
    assert [row.name for row in standings.rows] == ["b", "a"]
    assert standings.notes[1].startswith("a is probably stronger than b, but it could still be")


def test_bots_in_a_circle_tie_whatever_their_names():
    for a, b, c in permutations("abc"):
        games = match(a, b, WW=2) + match(b, c, WW=2) + match(c, a, WW=2)
        assert ranks(compute_standings("abc", games)) == [(name, 1, 1, 3) for name in "abc"]
