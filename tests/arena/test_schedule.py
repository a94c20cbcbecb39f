from collections import Counter
from itertools import islice

import pytest

from grabuge_arena import League
from grabuge_arena.modes.round_robin import RoundRobin
from grabuge_arena.schedule import (
    BotVersion,
    GameId,
    game_setup,
    make_matches,
    parse_game_id,
    seating,
)

MATCHES = [(("a",), ("b",)), (("a",), ("c",)), (("b",), ("c",))]
FIRST = dict.fromkeys("abc", 1)


def sides(size):
    return tuple("abcd"[:size]), tuple("wxyz"[:size])


def jobs(deals, suspended=(), numbers=FIRST):
    versions = {name: BotVersion(name, number) for name, number in numbers.items()}
    matches = make_matches(1, {}, MATCHES, versions)
    pairing = RoundRobin(League(None, "league", (), deals=deals))
    return pairing.jobs(matches, {matches[index].key for index in suspended})


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_neighbours_exchange_bots_in_a_deals_second_game(size):
    for number in range(1, 50):
        one, two = (seating(sides(size), number, leg) for leg in (0, 1))
        assert (one[::2], one[1::2]) == (two[1::2], two[::2])
        assert (tuple(sorted(one[::2])), tuple(sorted(one[1::2]))) == sides(size)


@pytest.mark.parametrize("size", [2, 3, 4])
def test_every_bot_follows_every_opponent_equally_often(size):
    follows = Counter()
    for number in range(1, size + 1):
        for leg in (0, 1):
            seats = seating(sides(size), number, leg)
            follows.update(zip(seats, seats[1:] + seats[:1], strict=True))
    assert len(follows) == 2 * size * size
    assert set(follows.values()) == {2}


def test_jobs_go_in_turn_across_the_matches():
    order = [(job.games[0][0].number, job.sides) for job in jobs(505)]
    assert [first for first, _ in order] == [first for first in range(1, 502, 10) for _ in MATCHES]
    assert sorted(sides for _, sides in order[:3]) == MATCHES


def test_a_deals_two_games_share_a_seed_that_no_others_have():
    seeds = Counter((game.deal, seed) for job in jobs(25) for game, seed in job.games)
    assert set(seeds.values()) == {2}
    assert len({seed for _, seed in seeds}) == len(seeds) == 75


def test_a_new_version_has_new_ids_and_new_cards():
    old, new = (
        [game for job in sorted(jobs(3, numbers=numbers)) for game in job.games]
        for numbers in (FIRST, FIRST | {"a": 2})
    )
    assert old[12:] == new[12:]
    for part in (0, 1):
        assert not {game[part] for game in old[:12]} & {game[part] for game in new}


def test_an_endless_schedule_is_made_as_it_is_needed_and_ends_when_all_is_suspended():
    assert len(list(islice(jobs(10**9), 4))) == 4
    assert list(jobs(10**9, suspended=[0, 1, 2])) == []


def test_bots_seeds_differ_for_each_seat_and_game():
    seeds = [seed for leg in (0, 1) for seed in game_setup(GameId("ab", 1, leg), 7, 8).bot_seeds]
    assert len(set(seeds)) == 16
    assert max(seeds) < 2**31


def test_an_id_leads_back_to_its_game():
    assert parse_game_id(str(GameId("0af", 12, 1))) == GameId("0af", 12, 1)
    assert parse_game_id("0af-12") is None
