import gc
import json
import math
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_arena.ratings.sprt import elo_interval
from grabuge_arena.ratings.tally import RatedGame
from grabuge_arena.results.rows import Absent, BotState
from grabuge_arena.results.standings import compute_standings
from grabuge_protocol import GrabugeError
from tests.arena.ratings.leagues import match, mixed, same, simulated


def by_name(standings):
    return {row.name: row for row in standings.rows}


def test_a_bot_weighs_its_share_of_its_sides_seats():
    rows = compute_standings("abc", [RatedGame("1", ("a", "c", "b", "c"), 0, None)]).rows
    assert [row.name for row in rows] == ["a", "b", "c"]
    numbers = [number for row in rows for number in (row.mu, row.sigma)]
    assert numbers == pytest.approx([27.429, 7.972] * 2 + [20.141, 6.772], abs=1e-3)
    assert [row.rating for row in rows] == [row.mu - 3 * row.sigma for row in rows]
    assert [row.games for row in rows] == [1, 1, 1]


def test_a_forfeit_is_a_loss_for_the_offenders_side():
    lost = RatedGame("1", ("a", "b", "c", "d"), 0, None)
    forfeited = compute_standings("abcd", [lost._replace(offender=3)]).rows
    assert [row.faults for row in forfeited] == [0, 0, 0, 1]
    assert [replace(row, faults=0) for row in forfeited] == [
        *compute_standings("abcd", [lost]).rows
    ]


def test_results_are_counted_for_each_bot_and_each_pair_of_opponents():
    games = match("ab", "cd", WW=2, WD=1) + match("ac", "db", LL=1, WL=1)
    standings = compute_standings("abcd", games)
    counts = {row.name: (row.wins, row.draws, row.losses) for row in standings.rows}
    assert counts == {"a": (6, 1, 3), "b": (8, 1, 1), "c": (1, 1, 8), "d": (3, 1, 6)}
    assert standings.head_to_head["a", "c"] == (5, 1, 0)
    assert standings.head_to_head["c", "a"] == (0, 1, 5)
    assert standings.head_to_head["a", "d"].share == 0.65
    assert ("a", "a") not in standings.head_to_head


def test_a_bot_on_both_sides_is_not_rated_by_the_game():
    rows = by_name(compute_standings("nop", match("np", "op", WW=5)))
    assert (rows["p"].mu, rows["p"].games, rows["p"].draws) == (25, 10, 10)
    assert rows["n"].mu > 25 > rows["o"].mu


@pytest.mark.parametrize("names", ["", "ba"])
def test_without_games_bots_stand_in_order_of_name(names):
    standings = compute_standings(names, [])
    assert [(row.name, row.skill) for row in standings.rows] == [(n, None) for n in sorted(names)]
    assert standings.notes == ("No games have been played yet.",)


def test_a_bot_without_games_changes_nothing_for_the_others():
    games = match("a", "c", WW=40, WL=3)
    alone, joined = compute_standings("ac", games), compute_standings("abc", games)
    for name, row in by_name(alone).items():
        assert vars(by_name(joined)[name]) == pytest.approx(vars(row))
    assert by_name(joined)["b"].skill is None
    assert "No games yet for b." in joined.notes


def test_a_game_of_an_unknown_bot_is_refused():
    with pytest.raises(GrabugeError, match='"b"'):
        compute_standings("a", match("a", "b", WW=1))


def test_the_order_of_names_does_not_matter():
    games = list(simulated(dict.fromkeys("abcde", 0), mixed("abcde"), 5))
    assert compute_standings("abcde", games) == compute_standings("ceadb", iter(games))


def test_the_json_keys_are_these():
    games = simulated(dict.fromkeys("abcde", 0), mixed("abcde"), 5)
    document = compute_standings("abcde", games).to_dict()
    assert json.loads(json.dumps(document)) == document
    assert " ".join(document) == (
        "release games standings partnerships notes absent lead best_partners head_to_head"
    )
    assert " ".join(document["head_to_head"][0]) == "name opponent wins draws losses score"
    assert " ".join(document["standings"][0]) == (
        "name mu sigma rating games wins draws losses faults "
        "skill skill_low skill_high chance_above_next version status rank rank_low rank_high score"
        " builtin"
    )
    assert " ".join(document["partnerships"][0]) == (
        "bots games effect low high stands_out wins draws losses"
    )
    assert " ".join(document["best_partners"][0]) == "name partners wins draws losses"


def test_the_json_gives_versions_statuses_and_absent_bots():
    absent = [Absent("c", "make failed:\nno rule", "it doesn't build")]
    states = {"b": BotState(3, "stale")}
    document = compute_standings("ab", match("a", "b", WW=3), states, absent).to_dict()
    assert [(x["version"], x["status"]) for x in document["standings"]] == [(1, "ok"), (3, "stale")]
    assert document["absent"] == [{"name": "c", "cause": "make failed:\nno rule"}]


def test_a_status_is_explained_and_a_cause_stays_out_of_the_notes():
    states = {"a": BotState(2, "benched"), "b": BotState(1, "stale")}
    absent = [Absent("c", "/home/c/run: not found", "it doesn't start")]
    standings = compute_standings("abc", match("a", "b", WW=3), states, absent)
    assert [row.marks for row in standings.rows] == [["v2", "benched"], ["v1", "stale"], []]
    assert standings.notes[0].startswith("b is stale: the newest files don't build or start")
    assert standings.notes[1].startswith("a was benched")
    assert not any("/home" in note or "No games yet" in note for note in standings.notes)


@pytest.mark.parametrize(("better", "worse"), ["ab", "ba"])
def test_two_bots_alone_get_the_elo_that_sprt_would_give(better, worse):
    games = match(better, worse, WW=30, WL=15, LL=5)
    lost = games.index(next(game for game in games if game.seats[game.winner] == worse))
    games[lost] = games[lost]._replace(offender=1 - games[lost].winner)
    standings = compute_standings("abc", games)
    elo, low, high = elo_interval([5, 0, 15, 0, 30])
    assert elo == pytest.approx(400 * math.log10(3))
    assert standings.to_dict()["lead"] == {
        "name": better,
        "over": worse,
        "elo": elo,
        "elo_low": low,
        "elo_high": high,
    }
    assert standings.notes[0].startswith(f"{better} is +191 Elo against {worse} (95% interval: +")


def test_there_is_no_elo_for_three_bots_and_no_figure_for_a_perfect_score():
    sweep = match("a", "b", WW=50)
    assert compute_standings("abc", sweep + match("a", "c", WL=1)).lead is None
    assert "a is over +" in compute_standings("ab", sweep).notes[0]


def test_memory_does_not_grow_with_the_games():
    def peak(deals):
        gc.collect()  # Empties Python's free lists. They count as in use, and both runs fill them.
        tracemalloc.start()
        try:
            compute_standings("abc", simulated(dict.fromkeys("abc", 0), same("abc"), deals))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    short = peak(500)  # First, so that what is loaded once is not taken for growth.
    assert peak(2000) < short + 30_000


def test_a_large_league_has_few_notes():
    names = [f"bot {number}" for number in range(200)]
    matches = [
        (tuple(names[at : at + 2]), tuple(names[at + 2 : at + 4])) for at in range(0, 180, 4)
    ]
    standings = compute_standings(names, simulated(dict.fromkeys(names, 0), matches, 1))
    assert len(standings.notes) < 15
    assert max(map(len, standings.notes)) < 200


@st.composite
def any_games(draw):
    seats = st.tuples(*[st.sampled_from("abcdef")] * draw(st.sampled_from([2, 4, 6, 8])))
    games = []
    for seating in draw(st.lists(seats, max_size=12)):
        offender = draw(st.sampled_from([None, None, 0, 1]))
        winner = draw(st.sampled_from([0, 1, None])) if offender is None else 1 - offender
        for _ in range(draw(st.sampled_from([1, 2, 200]))):
            games.append(RatedGame(f"{seating} {len(games) // 2}", seating, winner, offender))
    return games


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(any_games())
def test_any_results_give_finite_and_consistent_standings(games):
    standings = compute_standings("abcdef", games)
    json.dumps(standings.to_dict(), allow_nan=False)
    assert standings.games == len(games)
    ranks = [row.rank or 7 for row in standings.rows]
    assert ranks == sorted(ranks)
    for row in standings.rows:
        played = sum(row.name in game.seats for game in games)
        assert row.games == row.wins + row.draws + row.losses == played
        assert not played or -100 < row.skill_low <= row.skill <= row.skill_high < 150
        assert not played or 1 <= row.rank_low <= row.rank <= row.rank_high <= 6
        assert (row.rank is None) == (row.score is None) == (not played)
    assert bool(standings.partnerships) != bool(standings.no_partnerships)
