"""`run --publish`."""

import pytest

from grabuge_arena import Arena, League
from grabuge_arena.web import publishing as live
from grabuge_protocol import GrabugeError
from tests.arena.web.site.conftest import write_quick
from tests.arena.web.site.files import contents, replayed


@pytest.fixture
def no_rest(monkeypatch):
    monkeypatch.setattr(live, "_REST_SECONDS", 0)
    monkeypatch.setattr(live, "_REST_FACTOR", 0)


def test_a_run_leaves_the_site_that_publish_would_write(league):
    write_quick(league)
    done = league.arena("run", "--publish", league.path / "site", "--private", "packs")
    assert len(replayed(league.path / "packs/a")) == 8
    assert f"Site: {league.path / 'site/index.html'}" in done.stderr
    left = contents(league.path / "site")
    assert len(replayed(league.path / "site")) == 12
    again = league.arena("publish", league.path / "site", "--private", "packs")
    assert "Wrote 0 files" in again.stderr
    assert contents(league.path / "site") == left


def test_the_site_has_every_whole_deal_while_games_are_played(league, no_rest):
    write_quick(league)
    loaded, folder = League.load(league.file), league.path / "site"
    site, shown = live.LiveSite(loaded, None, folder), []
    with Arena(loaded, concurrency=1) as arena:
        site.update_if_due()
        assert (folder / "index.html").is_file() and not replayed(folder)
        for game in arena.play():
            site.update_if_due()
            shown.append(game.id in replayed(folder))
    assert shown == [True] * 12


def test_a_site_that_fails_is_warned_of_once_and_costs_no_game(league, no_rest, caplog):
    write_quick(league)
    loaded, folder = League.load(league.file), league.path / "site"
    site = live.LiveSite(loaded, None, folder)
    folder.rename(league.path / "moved")
    folder.write_text("in the way")
    with Arena(loaded) as arena:
        for _ in arena.play():
            site.update_if_due()
    assert arena.missing == 0
    assert caplog.text.count("it is not a folder. The games go on") == 1
    with pytest.raises(GrabugeError, match="it is not a folder"):
        site.finish()


def test_a_site_that_would_hold_the_results_is_refused_before_any_game(league):
    write_quick(league)
    done = league.arena("run", "--publish", league.path, status=2)
    assert "it holds the results" in done.stderr
    assert not league.database.exists()


def test_packs_need_a_site(league):
    write_quick(league)
    assert "add --publish DIR" in league.arena("run", "--private", "packs", status=2).stderr
