"""The final: `run --top`, first on made-up games and then with real bots."""

import json
import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from benchmarks.final import TOP, Schedule, Simulation
from grabuge_arena import Arena, League, Results
from grabuge_arena.modes.final import Final
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.mode import PlayedDeal, PlayedGame
from grabuge_arena.schedule import BotVersion, make_matches, seating
from grabuge_arena.web.settings import scheduled_games
from grabuge_protocol import GrabugeError
from tests.league_folder import fake

CLOSE = {"a": 6, "b": 5.8, "c": 5.5, "d": 0, "e": -6, "f": -8, "g": -9, "h": -9}


class MadeUp:
    """Bots of these skills, whose games depend only on their ids. It keeps their games."""

    def __init__(self, skills, **keys):
        self.skills, self.stored = skills, {}
        self.league = League.from_dict(
            {"partners": "same", "bots": [{"name": x, "builtin": "book"} for x in skills], **keys}
        )
        versions = {name: BotVersion(name, 1) for name in skills}
        self.match_of = cache(lambda sides: make_matches(1, {}, [sides], versions)[0])

    def game(self, game_id, sides):
        seats = seating(sides, game_id.number, game_id.leg)
        lead = sum(map(self.skills.get, seats[0::2])) - sum(map(self.skills.get, seats[1::2]))
        winner = int(random.Random(str(game_id)).gauss(lead / len(sides[0]), 6) < 0)
        return Summary(str(game_id), game_id.deal, seats, winner, "magazine", None, (0, 0), 1, 1)

    def final(self, top, max_games, stop_after=None, out=()):
        final = Final(self.league, top)
        matches = list(map(self.match_of, final.choose(list(self.skills), ())))
        own = list(dict.fromkeys(game[:2] for game in self.stored))
        games = sorted(self.stored.items())
        final.resume(games, own, (), max_games, lambda bot: bot not in out, self.match_of)
        closed = {match.key for match in matches if match.bots & set(out)}
        legs = []
        for job in final.jobs(matches, closed):
            for game_id, _ in job.games:
                if len(self.stored) == stop_after:
                    return None
                game = self.stored.setdefault(game_id, self.game(game_id, job.sides))
                legs = [*(legs if game_id.leg else ()), PlayedGame(game_id, game, new=True)]
                if game_id.leg:
                    final.see(PlayedDeal(job, legs))
        return final.ending

    def tables(self, start=0):
        return [game.seats for game in self.stored.values()][start:]


def test_clear_places_are_settled_early():
    league = MadeUp({"a": 9, "b": 4, "c": 0, "d": -1, "e": -1})
    assert league.final(2, 10_000) == ("settled", ["a", "b"], [])
    assert len(league.stored) < 600


@pytest.mark.parametrize("partners", ["same", "mixed"])
@pytest.mark.parametrize("skills", [(99, 0), (99, 0, -99), (99, 5, 0, -1, -99)])
def test_a_bot_that_wins_every_game_is_soon_settled(skills, partners):
    league = MadeUp(dict(zip("abcde", skills, strict=False)), partners=partners)
    assert league.final(1, 300) == ("settled", ["a"], [])


def test_among_entries_the_organisers_bots_take_no_place():
    league = MadeUp({"own": 20, "a": 9, "other": 9, "b": 0, "c": -9})
    league.league = replace(league.league, entries=("a", "b", "c"))
    assert league.final(2, 10_000) == ("settled", ["a", "b"], [])
    assert len(league.stored) < 600


def test_the_games_go_to_the_contenders_until_the_limit():
    league = MadeUp(CLOSE)
    end, _, in_doubt = league.final(2, 1001)
    assert (end, sorted(in_doubt), len(league.stored)) == ("limit", ["a", "b", "c"], 1000)
    assert set(Counter(map(frozenset, league.tables()[:56])).values()) == {2}  # one deal of each
    among_contenders = [set(seats) <= {"a", "b", "c"} for seats in league.tables(200)]
    assert sum(among_contenders) > 0.85 * 800  # A round robin would give them 11%.


@pytest.mark.parametrize("partners", ["same", "mixed"])
def test_a_final_that_is_stopped_or_extended_plays_the_same_games(partners):
    whole, pieces = (MadeUp(CLOSE, partners=partners, matches_per_bot=6) for _ in range(2))
    outcome = whole.final(2, 200)
    for stop in 7, 41, 57, 63, 80:
        assert pieces.final(2, 200, stop_after=stop) is None
    assert pieces.final(2, 110).end == "limit"
    assert pieces.final(2, 200) == pieces.final(2, 200) == outcome
    assert pieces.final(2, 20) == outcome  # A lower limit drops no game.
    assert pieces.stored == whole.stored


def test_an_opening_that_is_cut_short_settles_nothing():
    league = MadeUp({"a": 50, "b": 0, "c": 0, "d": 0})
    assert league.final(1, 6).end == "limit"


def test_contenders_meet_in_a_gauntlet_and_keep_the_leagues_shape_of_table():
    league = MadeUp(CLOSE, gauntlet="d")
    league.final(2, 400)
    assert all("d" in seats for seats in league.tables()[:14])
    assert {"a", "b"} in map(set, league.tables())
    mixed = MadeUp({"a": 9, "b": 9, "c": 0, "d": -9, "e": -9}, partners="mixed")
    mixed.final(1, 400)
    assert {len(set(seats)) for seats in mixed.tables()} == {4}


def test_listed_partners_are_kept_and_twins_among_them_end_the_final():
    skills = {"a": 6, "b": 6, "c": 0, "d": -4}
    listed = [["a", "b"], ["c", "c"], ["d", "d"], ["c", "d"]]
    league = MadeUp(skills, partners=listed)
    assert league.final(1, 10_000).end == "stuck"
    assert len(league.stored) < 1000
    assert all(sorted(seats[0::2]) in listed for seats in league.tables())


def test_a_contender_that_cant_play_is_named_and_the_limit_still_holds():
    league = MadeUp({"a": 6, "b": 6, "c": -6, "d": -6})
    league.final(1, 100, stop_after=54)
    end, _, in_doubt = league.final(1, 100, out={"b"})
    assert end == "stuck" and sorted(in_doubt) == ["a", "b"]
    assert all("b" not in seats for seats in league.tables(54))
    assert league.final(1, 100).end == "limit" and len(league.stored) == 100


def test_the_others_play_on_behind_a_leader_that_cant_play():
    league = MadeUp({"a": 5, "b": 0, "c": 0, "d": 0})
    assert league.final(1, 24)[:2] == ("limit", ["a"])
    assert league.final(1, 100, out={"a"}).end == "limit" and len(league.stored) == 100


def test_the_fitted_prior_takes_the_luck_out_of_the_leaders_skills():
    schedule = Schedule(16)
    covered = Counter()
    for seed in range(6):
        simulation = Simulation(schedule, 1, seed)
        deals, _ = simulation.final(TOP, 1000)
        covered.update({x: simulation.judge(deals, x).covered_in_top / 6 for x in (True, False)})
    assert covered[True] > 0.85 > covered[False]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"top": 0}, "from 1 to 2"),
        ({"top": 3}, "from 1 to 2"),
        ({"top": "1"}, "whole number"),
        ({"top": 1, "max_games": 1}, "from 2"),
        ({"max_games": 10}, "goes with `top=`"),
    ],
)
def test_wrong_settings_are_refused(given, message):
    with pytest.raises(GrabugeError, match=message):
        Arena(League.from_dict({"bots": ["book", "greedy"]}), **given)


def play(league, stop=None, **given):
    with Arena(League.load(league.file), **given) as arena:
        games = [game for game, _ in zip(arena.play(), range(stop or 10**6), strict=False)]
    return arena, games


def test_a_real_final_resumes_and_is_the_same_at_any_concurrency(league):
    league.write({name: fake() for name in "abc"})
    arena, games = play(league, top=1, max_games=50)
    assert (len(games), arena.total, arena.missing, arena.settled) == (50, 50, 0, False)
    other = {"top": 1, "max_games": 50, "out": league.path / "other", "concurrency": 3}
    assert play(league, stop=23, **other)[0].settled is None
    play(league, **other)
    assert Results.open(other["out"]).games() == Results.open(league.file).games()
    assert not play(league, **other)[1]


def test_a_bot_that_is_benched_in_a_final_leaves_the_same_games_at_any_concurrency(league):
    league.write({"good": fake(), "bad": fake("go:exit=1")})
    found = []
    for concurrency in 1, 3:
        out = league.path / str(concurrency)
        arena, _ = play(league, top=1, max_games=60, out=out, concurrency=concurrency)
        assert list(arena.benched) == ["bad"]
        found.append(Results.open(out).games())
    assert found[0] == found[1] and len(found[0]) == 20


def test_a_final_shares_its_results_with_a_gauntlet(league):
    league.write({"base": {"builtin": "random"}, "a": fake(), "b": fake()}, gauntlet="base")
    assert len(play(league)[1]) == 8
    outcome = league.run("--top", 3)
    final = {"top": 3, "settled": False, "games": 8, "max_games": 8}
    assert json.loads(outcome.stdout)["final"] == final
    assert "limit of 8 games is reached" in outcome.stderr and "--max-games" in outcome.stderr
    _, more = play(league, top=3, max_games=40)
    disputed = next(game for game in more if "base" not in game.seats)
    standings = Results.open(league.results).standings()
    assert not scheduled_games(Results.open(league.results))
    assert standings.games == 48 and any("final" in note for note in standings.notes)

    with pytest.raises(GrabugeError, match="give `top=` too"):
        play(league, redo=disputed.id)
    arena, again = play(league, top=3, max_games=40, redo=disputed.id)
    assert [game.deal for game in again] == [disputed.deal] * 2 and arena.total == 40

    league.update(deals=40)
    arena, _ = play(league, stop=1)
    results = Results.open(league.file)
    assert arena.total == 160 and arena.missing == scheduled_games(results) - len(results.games())
    assert arena.missing == 160 - len(results.games(bot="base"))


def test_a_settled_final_says_so_and_a_benched_bot_fails_the_run(league):
    league.write(["book", "random"], deals=50, rules={"magazine": 5})
    outcome = league.arena("run", "--top", 1)
    assert "First place is settled: book." in outcome.stdout
    league.write({"good": fake(), "bad": fake("go:exit=1")}, deals=50)
    assert "Benched: bad" in league.run("--top", 1, "--fresh", status=1).stderr
