"""Gauntlets: only the matches of the named bots."""

from collections import Counter

import pytest

from grabuge_arena import Arena, League
from grabuge_arena.modes.round_robin.matches import new_matches
from grabuge_protocol import GrabugeError


def matches(count, stored=(), **keys):
    names = [f"b{number}" for number in range(count)]
    league = League.from_dict({"bots": [{"name": x, "builtin": "book"} for x in names], **keys})
    return new_matches(league, names, stored)


def played(chosen):
    return Counter(bot for one, other in chosen for bot in {*one, *other})


@pytest.mark.parametrize("partners", ["same", "mixed", [["b0", "b1"], ["b2", "b3"], ["b4", "b4"]]])
@pytest.mark.parametrize("gauntlet", [["b0"], ["b0", "b1"]])
def test_a_gauntlet_is_its_bots_part_of_a_full_round_robin(partners, gauntlet):
    every = matches(6, partners=partners)
    theirs = [match for match in every if {*match[0], *match[1]} & {*gauntlet}]
    assert matches(6, partners=partners, gauntlet=gauntlet) == theirs != every


@pytest.mark.parametrize(("count", "players"), [(7, 4), (30, 4), (200, 4), (7, 8), (30, 8)])
@pytest.mark.parametrize("gauntlet", [["b3"], ["b0", "b3", "b5"]])
def test_in_a_large_league_its_bots_get_their_share_and_every_bot_plays(count, players, gauntlet):
    chosen = matches(count, players=players, gauntlet=gauntlet)
    assert len(set(chosen)) == len(chosen) <= max(30 * len(gauntlet), count // 3 + 3)
    assert all({*one, *other} & {*gauntlet} for one, other in chosen)
    counts = played(chosen)
    assert len(counts) == count
    assert all(counts.pop(name) >= 30 for name in gauntlet)
    assert max(counts.values()) - min(counts.values()) <= 2
    assert not matches(count, chosen, players=players, gauntlet=gauntlet)


def test_it_adds_nothing_to_a_league_that_is_complete():
    assert not matches(12, matches(12), gauntlet="b1")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"gauntlet": "b11"}, r'gauntlet: no bot is called "b11" \(did you mean "b1"'),
        ({"gauntlet": "b2", "partners": [["b0", "b0"], ["b1", "b1"]]}, "in no match of the listed"),
    ],
)
def test_a_bot_that_would_have_no_match_is_refused(keys, message):
    with pytest.raises(GrabugeError, match=message):
        matches(3, **keys)


def test_the_flag_takes_the_keys_place_and_all_games_make_one_table(league):
    league.write([league.bot(name) for name in "abcd"], deals=1, gauntlet=["b"])
    assert "a  v  d" in league.arena("plan", "--gauntlet", "a").stdout
    assert (
        "--gauntlet: no bot is called" in league.arena("plan", "--gauntlet", "e", status=2).stderr
    )
    league.run("--gauntlet", "a")
    assert {"".join(sorted(game["seats"])) for game in league.export()} == {"ab", "ac", "ad"}
    league.update(deals=2)
    with Arena(League.load(league.file)) as arena:
        new = Counter("".join(sorted(game.seats)) for game in arena.play())
    assert new == {"ab": 2, "bc": 4, "bd": 4}
    games = {row["name"]: row["games"] for row in league.standings()["standings"]}
    assert games == {"a": 8, "b": 12, "c": 6, "d": 6}
