"""Local worker processes."""

from grabuge_arena import Arena, League
from grabuge_arena.workers import local
from tests.league_folder import fake


def test_a_finished_league_waits_for_its_bots_time_use_longer_than_a_stop_would(
    league, monkeypatch
):
    monkeypatch.setattr(local, "_STOP_SECONDS", 0)
    league.write({"a": fake(), "b": fake()})
    with Arena(League.load(league.file)) as arena:
        turns = sum(game.turns for game in arena.play())
    assert league.query("SELECT sum(turns) FROM time_use") == turns > 0
