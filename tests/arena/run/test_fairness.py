"""The order of play, suspended matches, and deals that get new cards."""

from collections import Counter
from itertools import combinations

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_arena.modes.round_robin import RoundRobin
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.benching import Benching
from grabuge_arena.schedule import BotVersion, make_matches
from grabuge_arena.workers.local import LocalWorkers
from tests.league_folder import fake


def matches_of(sides):
    names = {name for match in sides for side in match for name in side}
    return make_matches(1, {}, sides, {name: BotVersion(name, 1) for name in names})


@pytest.mark.parametrize(
    ("players", "partners", "deals"),
    [(2, "same", 1), (2, "same", 3), (4, "same", 50), (4, "mixed", 5), (8, "mixed", 50)],
)
def test_from_a_tenth_of_a_league_on_the_bots_have_played_about_equally(players, partners, deals):
    bots = [{"name": f"b{number}", "builtin": "greedy"} for number in range(30)]
    league = League.from_dict(
        {"bots": bots, "players": players, "partners": partners, "deals": deals}
    )
    pairing = RoundRobin(league)
    matches = matches_of(pairing.choose([bot["name"] for bot in bots], []))
    played, ids = Counter({bot["name"]: 0 for bot in bots}), set()
    for job in pairing.jobs(matches, ()):
        ids.update(game for game, _ in job.games)
        played.update({version.name: len(job.games) for version in job.versions})
        if len(ids) >= 2 * deals * len(matches) / 10:
            assert max(played.values()) <= 1.5 * min(played.values())
    assert len(ids) == 2 * deals * len(matches)


def test_a_bot_that_fails_against_one_opponent_plays_its_other_matches_at_any_concurrency(league):
    bots = {"fragile": fake("heard:exit=3"), "talker": fake("go:out=say hello"), "x": fake()}
    league.write(bots, deals=40, rules={"magazine": 8, "turn_limit": 3})
    outcomes = [league.run("--concurrency", n, "--out", n, status=1) for n in (1, 3)]
    assert outcomes[0].stdout == outcomes[1].stdout
    assert (
        'fragile v talker is suspended for this run: "fragile" forfeited 20' in outcomes[1].stderr
    )
    assert "Suspended: fragile v talker" in outcomes[1].stderr
    assert "benched" not in outcomes[1].stderr + outcomes[1].stdout
    games = Results.open(league.path / "3").games()
    assert games == Results.open(league.path / "1").games()
    assert Counter("-".join(sorted(game.seats)) for game in games) == (
        {"fragile-talker": 20, "fragile-x": 80, "talker-x": 80}
    )
    assert league.stored("3") == len(games)


def forfeits_until_benched(opponents, in_turn):
    """How many games "a" forfeits, when each opponent has `in_turn` games at a time."""
    matches = matches_of([((a,), (b,)) for a, b in combinations("a" + opponents, 2)])
    benching, games = Benching(matches, "a" + opponents), 0
    while not benching.benched:
        for match in (match for match in matches if "a" in match.bots for _ in range(in_turn)):
            if match.key not in benching.closed:
                game = Summary("", "", match.sides[0] + match.sides[1], 1, "crash", 0, (1, 1), 1, 1)
                benching.see_forfeit(match.key, game, "")
                games += 1
    assert benching.closed == {match.key for match in matches if "a" in match.bots}
    return games


@pytest.mark.parametrize(
    ("opponents", "in_turn", "games"), [("b", 2, 20), ("bcd", 30, 40), ("bcdefghij", 2, 40)]
)
def test_a_bot_that_always_fails_is_benched_after_two_streaks_or_its_only_one(
    opponents, in_turn, games
):
    assert forfeits_until_benched(opponents, in_turn) == games


def test_a_benched_bot_is_marked_until_the_next_run(league):
    league.write({"a": fake(), "ill": fake("go?.ill:exit=1")}, deals=12)
    (league.path / ".ill").touch()
    for status in "benched", "ok":
        with Arena(League.load(league.file)) as arena:
            list(arena.play())
        rows = Results.open(league.results).standings().to_dict()["standings"]
        assert {row["name"]: row["status"] for row in rows} == {"a": "ok", "ill": status}
        (league.path / ".ill").unlink(missing_ok=True)


def test_a_deal_that_an_opponent_may_have_spoilt_gets_new_cards_once(league, monkeypatch, caplog):
    caplog.set_level("INFO")
    receive = LocalWorkers.receive

    def blaming_the_opponent(self):
        return [
            event._replace(disturbed_by="quick") if hasattr(event, "disturbed_by") else event
            for event in receive(self)
        ]

    league.write({"slow": fake("go:hang"), "quick": fake()}, deals=1, time="0.05+0", margin=0.05)
    with Arena(League.load(league.file), out=league.path / "plain") as arena:
        plain = list(arena.play())
    monkeypatch.setattr(LocalWorkers, "receive", blaming_the_opponent)
    with Arena(League.load(league.file)) as arena:
        games = list(arena.play())
        assert arena.missing == 0
    assert caplog.text.count('played again with new cards: the computing of "quick"') == 1
    assert [(game.id, game.reason) for game in games] == [(game.id, "timeout") for game in plain]
    assert Results.open(league.file).games() == games
    old, new = (
        {Results.open(folder).record(game.id).seed for game in games}
        for folder in (league.path / "plain", league.results)
    )
    assert len(old) == len(new) == 1 and old != new
    assert len(league.records()) == 4  # The first two are kept.
