import hashlib
import os
import subprocess
import sys
from collections import Counter
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import GameSettings
from grabuge_arena.modes.round_robin.matches import new_matches
from grabuge_protocol import GrabugeError, Rules


def league(players=4, **keys):
    return League(Path("league.yaml"), "league", (), GameSettings(Rules(players)), **keys)


def bots(count):
    return [f"bot{number:03}" for number in range(count)]


def spelt(matches):
    return sorted(f"{''.join(one)}-{''.join(other)}" for one, other in matches)


def played(matches):
    return Counter(bot for one, other in matches for bot in {*one, *other})


def meetings(names, matches):
    """For each two bots, how often they are partners, and how often opponents."""
    partners = Counter(
        pair for match in matches for side in match for pair in combinations(side, 2)
    )
    opponents = Counter(tuple(sorted(pair)) for match in matches for pair in product(*match))
    return [[counts[pair] for pair in combinations(names, 2)] for counts in (partners, opponents)]


def spread(counts):
    return max(counts) - min(counts)


def linked(names, matches):
    reached = {names[0]}
    for _ in names:
        reached.update(*(one + other for one, other in matches if reached & {*one, *other}))
    return reached == set(names)


def round_robin(names, players):
    choose = combinations_with_replacement if len(names) < players else combinations
    sides = choose(names, players // 2)
    return {(one, other) for one, other in combinations(sides, 2) if not {*one} & {*other}}


def test_three_bots_at_four_seats_make_six_matches():
    expected = ["aa-bb", "aa-bc", "aa-cc", "ab-cc", "ac-bb", "bb-cc"]
    assert spelt(new_matches(league(), "cab", [])) == expected


def test_with_a_bot_for_each_seat_none_is_repeated():
    assert spelt(new_matches(league(), "abcd", [])) == ["ab-cd", "ac-bd", "ad-bc"]


@pytest.mark.parametrize("players", [2, 4, 6, 8])
@pytest.mark.parametrize("mode", ["mixed", "same"])
def test_two_bots_fill_any_table(players, mode):
    match = (("a",) * (players // 2), ("b",) * (players // 2))
    assert new_matches(league(players, partners=mode), "ab", []) == [match]


def test_same_has_every_bot_meet_every_other_whatever_its_share():
    matches = new_matches(league(6, partners="same", matches_per_bot=1), "abc", [])
    assert spelt(matches) == ["aaa-bbb", "aaa-ccc", "bbb-ccc"]


def test_with_two_players_mixed_is_same():
    mixed, same = (
        new_matches(league(2, partners=mode), bots(40), []) for mode in ("mixed", "same")
    )
    assert mixed == same
    assert len(mixed) == 40 * 39 // 2


def test_listed_partnerships_meet_unless_they_share_a_bot_or_lack_one():
    listed = (("c", "d"), ("a", "b"), ("a", "c"), ("e", "e"), ("b", "gone"))
    matches = new_matches(league(partners=listed), "abcde", [])
    assert spelt(matches) == ["ab-cd", "ab-ee", "ac-ee", "cd-ee"]


@pytest.mark.parametrize("names", ["", "a"])
def test_fewer_than_two_bots_have_no_match(names):
    assert new_matches(league(), names, []) == []


@pytest.mark.parametrize(
    ("count", "players"), [(3, 4), (6, 4), (3, 6), (5, 6), (7, 6), (3, 8), (5, 8), (8, 8)]
)
def test_the_round_robin_is_whole_exactly_when_it_fits_the_share(count, players):
    whole = round_robin(bots(count), players)
    share = played(whole)["bot000"]
    assert set(new_matches(league(players, matches_per_bot=share), bots(count), [])) == whole
    fewer = new_matches(league(players, matches_per_bot=share - 1), bots(count), [])
    assert set(fewer) <= whole
    assert min(played(fewer).values()) >= share - 1
    half = new_matches(league(players, matches_per_bot=share // 2), bots(count), [])
    assert len(half) < len(whole)


@pytest.mark.parametrize(
    ("count", "players"), [(7, 4), (12, 4), (30, 4), (7, 6), (20, 6), (9, 8), (30, 8), (100, 4)]
)
def test_a_choice_of_matches_is_even(count, players):
    names = bots(count)
    matches = new_matches(league(players), names, [])
    assert set(played(matches).values()) <= {30, 31}
    assert linked(names, matches)
    for counts in meetings(names, matches):
        mean = sum(counts) / len(counts)
        variance = sum((each - mean) ** 2 for each in counts) / len(counts)
        assert variance < 0.6  # Tables drawn by lot give about `mean`.
        assert mean - 3 < min(counts) <= max(counts) < mean + 3


@pytest.mark.parametrize(("count", "players"), [(5, 6), (5, 8), (6, 8), (7, 8)])
def test_repeated_bots_share_the_spare_seats(count, players):
    matches = new_matches(league(players), bots(count), [])
    seats = Counter(bot for one, other in matches for bot in one + other)
    assert set(played(matches).values()) <= {30, 31}
    assert spread(seats.values()) <= 4


@pytest.mark.parametrize("newcomers", [1, 5])
def test_new_bots_get_their_share_against_the_whole_field(newcomers):
    names = bots(20 + newcomers)
    old, new = names[:20], names[20:]
    stored = new_matches(league(), old, [])
    added = new_matches(league(), names, stored)
    assert all({*one, *other} & {*new} for one, other in added)
    assert {played(added)[bot] for bot in new} <= {30, 31}
    assert spread([played(added)[bot] for bot in old]) <= 1
    for bot in new:
        met = {name for one, other in added if bot in one + other for name in one + other}
        assert met == set(names)


def test_groups_that_have_their_share_but_never_met_are_linked():
    stored = [(("a", "b"), ("c", "d")), (("e", "f"), ("g", "h"))]
    added = new_matches(league(matches_per_bot=1), "abcdefgh", stored)
    assert len(added) == 1
    assert linked("abcdefgh", stored + added)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.sampled_from([2, 4, 6, 8]),
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(bots(14)), min_size=2, unique=True),
            st.integers(1, 12),
            st.sampled_from(["mixed", "mixed", "same"]),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_a_changing_league_gets_sound_matches_once(players, runs):
    kept = []
    for names, share, mode in runs:
        current = league(players, matches_per_bot=share, partners=mode)
        stored = [match for match in kept if {*match[0], *match[1]} <= {*names}]
        added = new_matches(current, names, stored)
        assert added == new_matches(current, names[::-1], stored[::-1])
        assert len({*stored, *added}) == len(stored) + len(added)
        for one, other in added:
            assert [list(one), list(other)] == sorted([sorted(one), sorted(other)])
            assert len(one) == len(other) == players // 2
            assert not {*one} & {*other}
        assert linked(names, stored + added)
        assert new_matches(current, names, stored + added) == []
        kept += added


def test_the_choice_depends_neither_on_the_seed_nor_on_hashing():
    script = (
        "from tests.arena.modes.test_matches import *;"
        "first = new_matches(league(6, seed=os.getpid()), bots(9), []);"
        "print(first, new_matches(league(6), bots(11), first))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[3],
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_the_choice_is_the_same_in_every_python():
    text = " ".join(spelt(new_matches(league(), "abcdefghij", [])))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "358d87b90afba756"


@pytest.mark.slow
def test_the_largest_league_fits():
    assert len(new_matches(league(2), bots(500), [])) == 124_750
    assert set(played(new_matches(league(8, matches_per_bot=2), bots(500), [])).values()) == {2}


@pytest.mark.parametrize(("count", "share"), [(500, 100_000), (40, 100_000)])
def test_too_many_matches_are_refused_with_the_limit(count, share):
    with pytest.raises(GrabugeError, match="limit of 125,000 matches: lower matches_per_bot"):
        new_matches(league(matches_per_bot=share), bots(count), [])
