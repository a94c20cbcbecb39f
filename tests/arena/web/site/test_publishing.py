"""Publishing again, and where a site may go."""

import json
import re
import shutil
from itertools import count
from pathlib import Path

import pytest

from grabuge_arena import Results
from grabuge_arena.web import output, publishing
from grabuge_arena.web.publishing import publish
from grabuge_protocol import GrabugeError
from tests.arena.store.test_formats import restore
from tests.arena.web.site.conftest import write_quick
from tests.arena.web.site.files import (
    change_store,
    contents,
    decoded,
    play,
    publish_all,
    replayed,
    values,
)
from tests.league_folder import ARENA

LIST = ".grabuge-files.json"


def published(league):
    """Both folders' files, with their lists read, since the order there means nothing."""
    folders = [contents(league.path / name) for name in ("site", "packs")]
    return [files | {LIST: json.loads(files[LIST])} for files in folders]


def from_nothing(league):
    for name in ("site", "packs"):
        shutil.rmtree(league.path / name)
    publish_all(league)
    return published(league)


def test_publishing_again_writes_only_what_is_new(played_league):
    league = played_league
    assert publish_all(league).drawn == 12
    inodes = {x: x.stat().st_ino for x in league.path.rglob("*") if "results" not in str(x)}
    again = publish_all(league)
    assert (again.drawn, again.written, again.removed) == (0, 0, 0)
    assert {path: path.stat().st_ino for path in inodes} == inodes
    league.update(deals=3)
    play(league)
    assert publish_all(league).drawn == 6
    assert all(x.stat().st_ino == inodes[x] for x in league.path.glob("*/**/games/*/[12].js"))
    assert published(league) == from_nothing(league)


def test_a_lost_or_cut_file_is_written_again(played_league):
    publish_all(played_league)
    before = published(played_league)
    first, second, *_ = played_league.path.glob("site/games/*/*.js")
    first.unlink()
    second.write_bytes(b"")
    (played_league.path / "packs/.grabuge-reviews.json").write_text("[")
    publish_all(played_league)
    assert published(played_league) == before


def test_only_our_own_files_are_removed(played_league):
    league = played_league
    publish_all(league)
    match = next(league.path.glob("site/games/*"))
    theirs = [league.path / "site/CNAME", match / "notes.js", league.path / "packs/c/grade.txt"]
    for path in theirs:
        path.write_text("mine")
    write_quick(league, ["a", "b", "d"])
    league.update(seed=2, deals=1)
    games = play(league, fresh=True)
    assert publish_all(league).removed
    assert replayed(league.path / "packs/a") <= {game.id for game in games}
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    assert len(list(league.path.glob("site/games/*"))) == 3 + 1
    assert list(match.iterdir()) == [match / "notes.js"]
    assert list(contents(league.path / "packs/c")) == ["grade.txt"]


def test_a_deal_with_new_cards_is_listed_and_drawn_again(played_league):
    league = played_league
    publish_all(league)
    game = Results.open(league.file).games()[0]
    path = league.path / "site/games" / f"{game.deal.replace('-', '/')}.js"
    before = values(path)[0][0]["deal"]
    play(league, redo=game.id)
    change_store(league, "UPDATE redeals SET cause = 'MK_'")
    assert publish_all(league).drawn == 2
    assert values(path)[0][0]["deal"] != before
    page = (league.path / "site/index.html").read_text()
    assert re.search(f"{game.deal}</code> of .* was set aside, and got new cards", page)
    assert "MK_" not in decoded(league.path / "site")


def test_movement_is_since_a_day_and_a_week_before_and_outlasts_a_hand_in(played_league):
    league = played_league

    def moves():
        publish_all(league, private=None)
        page = (league.path / "site/index.html").read_text().partition('id="notes"')[0]
        rows = re.findall(r'<tr><th scope="row".*?#bot=(\w+)(.*?)</tr>', page, re.DOTALL)
        return {name: re.findall(r'class="movement[^>]*>([^<]*)', row) for name, row in rows}

    def ranks():
        return {row.name: row.rank for row in Results.open(league.file).standings().rows}

    def moved(*earlier):
        gains = {x: [then[x] - now for then in earlier if x in then] for x, now in ranks().items()}
        return {x: [f"{'▼▲'[n > 0]}{abs(n)}" if n else "=" for n in gains[x]] for x in gains}

    def play_with(*builtins, days_later=0):
        change_store(league, f"UPDATE runs SET started = started - {days_later} * 86400")
        change_store(league, f"UPDATE game_facts SET date = date - {days_later} * 86400")
        league.update(bots=[*json.loads(league.file.read_text())["bots"], *builtins])
        play(league)

    assert moves() == moved() == {"a": [], "b": [], "c": []}
    first = ranks()
    for builtin in "greedy", "random":
        play_with(builtin)
        assert moves() == moved(first)
    assert "▼" in str(moves())
    week = ranks()
    play_with("book", days_later=8)
    day = ranks()
    play_with("planner", days_later=2)
    assert moves() == moved(day, week)


class Killed(BaseException):
    pass


def test_a_kill_at_any_write_leaves_nothing_wrong(played_league, monkeypatch):
    """The killed call is with `info`, so any file that is wrongly trusted afterwards differs."""
    league = played_league
    change_store(league, "DELETE FROM games WHERE number = 2")
    publish_all(league, private=None)
    site, replace = league.path / "site", Path.replace
    before = contents(site)
    monkeypatch.setattr(output, "_SAVE_SECONDS", 0)
    for writes in count():

        def killing(draft, target, left=iter(range(writes))):  # noqa: B008
            if next(left, None) is None:
                raise Killed
            if target.name != LIST:
                draft.write_bytes(draft.read_bytes()[::-1])
            replace(draft, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", killing)
            try:
                publish_all(league, private=None, info=True)
                break
            except Killed:
                pass
        publish_all(league, private=None)
        assert contents(site) == before
    assert writes > 6


def test_two_commands_at_once_take_turns(played_league):
    league = played_league
    command = (ARENA, "publish", league.file, "site", "--private", "packs")
    with output.open_output(league.path / "site", "site"):
        waiting = league.start(*command)
        assert "Waiting for another process" in waiting.stderr.readline()
        assert not (league.path / "site/index.html").exists()
    publish_all(league)
    outcome = league.finish(waiting)
    assert (outcome.returncode, outcome.stdout) == (0, "site/index.html\n")
    assert published(league) == from_nothing(league)


def test_past_the_limit_the_newest_games_are_published(played_league, monkeypatch):
    monkeypatch.setattr(publishing, "MOST_GAMES", 4)
    done = publish_all(played_league)
    assert (done.games, done.omitted) == (4, 8)
    newest = played_league.records()[-4:]
    assert replayed(played_league.path / "site") == {re.search(r"id (\S+)", x)[1] for x in newest}
    assert "leaves out 8 older games" in (played_league.path / "site/index.html").read_text()


def test_results_of_format_1_are_published_from_their_folder(league):
    restore(league, "results-1-run.sql")
    done = publish(Results.open(league.results), league.path / "site", private=league.path / "p")
    assert (
        done.games == len(replayed(league.path / "site")) >= len(Results.open(league.file).games())
    )
    assert (league.path / "p/mine/index.html").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_site_of_each_format_is_published_over(played_league, version):
    site, match = played_league.path / "site", Results.open(played_league.file).matches[0].key
    listed = Path(__file__).with_name("fixtures").joinpath(f"list-{version}.json").read_text()
    (site / "games" / match).mkdir(parents=True)
    for name in (f"games/{match}/1.js", "index.html"):
        (site / name).write_text("old")
    (site / LIST).write_text(listed.replace("0b686ac4a40a19", match))
    publish_all(played_league)
    assert published(played_league) == from_nothing(played_league)


@pytest.mark.parametrize("other", ["folder", "private"])
def test_another_leagues_site_and_packs_are_refused_and_kept(played_league, other):
    league = played_league
    publish_all(league)
    before = published(league)
    shutil.rmtree(league.results)
    league.update(seed=2, deals=1)
    play(league)
    with pytest.raises(GrabugeError, match="holds the games of another league"):
        publish_all(league, **{other: league.path / "new"})
    assert published(league) == before


def test_packs_are_for_their_owner_alone_until_that_is_changed(played_league):
    packs, shared = played_league.path / "packs", played_league.path / "shared"
    publish_all(played_league)
    assert packs.stat().st_mode & 0o777 == 0o700
    packs.chmod(0o750)
    publish_all(played_league)
    assert packs.stat().st_mode & 0o777 == 0o750
    shared.mkdir(0o755)
    (shared / "notes.txt").touch()
    publish_all(played_league, private=shared)
    assert [x.stat().st_mode & 0o777 for x in (shared, shared / "a")] == [0o755, 0o700]


def test_shared_cards_show_only_once_every_match_has_played_them(league):
    write_quick(league)
    league.update(cards="shared")
    play(league)
    change_store(league, "DELETE FROM games WHERE record = (SELECT max(record) FROM games)")
    publish_all(league)
    assert {game[-2] for game in replayed(league.path / "site")} == {"1"}
    assert {game[-2] for game in replayed(league.path / "packs/a")} == {"1"}
    assert "4 games will show only once" in (league.path / "site/index.html").read_text()


def listing(kind="site", version=1, name="index.html"):
    return json.dumps({"format": version, "kind": kind, "files": {name: ""}})


@pytest.mark.parametrize(
    ("site", "packs", "files", "message"),
    [
        ("site", "site/packs", {}, "would be inside the site"),
        ("site", "site", {}, "would be inside the site"),
        ("site", "link/packs", {"site/x": ""}, "would be inside the site"),
        ("new", "site/deep/packs", {f"site/{LIST}": listing()}, "would be inside the site"),
        ("packs/site", "packs", {}, "would be among the private packs"),
        ("packs", None, {f"packs/{LIST}": listing("packs")}, "holds private packs"),
        (".", None, {}, "it holds the results"),
        ("site", "league.results", {}, "it holds the results"),
        ("site", None, {"site": ""}, "it is not a folder"),
        ("site/a", None, {"site": ""}, "Not a directory"),
        ("site", None, {"site/index.html": "mine"}, "index.html is not a file that we published"),
        ("site", None, {f"site/{LIST}": listing(version=99)}, "format 99 by a newer release"),
        ("site", None, {f"site/{LIST}": listing(name="../league.yaml")}, "is damaged"),
        ("site", None, {f"site/{LIST}": "{"}, "is damaged"),
    ],
)
def test_a_bad_folder_is_refused_and_nothing_is_touched(played_league, site, packs, files, message):
    home = played_league.path
    (home / "link").symlink_to("site")
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    before = contents(home)
    with pytest.raises(GrabugeError, match=message):
        publish_all(played_league, folder=home / site, private=packs and home / packs)
    assert contents(home) == before


def test_a_site_may_not_take_in_earlier_packs(played_league):
    publish_all(played_league, private=played_league.path / "www/packs")
    with pytest.raises(GrabugeError, match="would be inside the site"):
        publish_all(played_league, folder=played_league.path / "www", private=None)


def test_packs_may_not_go_in_an_entrys_folder(course):
    with pytest.raises(GrabugeError, match='in the folder of "ann"'):
        publish_all(course, private=course.path / "students/ann/feedback")
