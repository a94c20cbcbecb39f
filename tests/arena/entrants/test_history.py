"""Versions as users meet them: undoing an edit, `history`, statuses, and stored verdicts."""

import json
import re
import shlex
import shutil

import pytest

from grabuge_arena import Arena, League, Results, sprt
from grabuge_arena.entrants.arguments import read_bots
from grabuge_arena.results.history import compute_history
from grabuge_bots.builtin import BUILTINS
from tests.league_folder import PLAIN, PYTHON, fake
from tests.programs import command


def play(league, **keywords):
    """How many games a run plays."""
    with Arena(League.load(league.file), **keywords) as arena:
        return len(list(arena.play()))


def rows(source):
    standings = Results.open(source).standings().to_dict()
    return {row["name"]: row for row in standings["standings"]}, standings["absent"]


def test_undoing_an_edit_brings_its_games_back_except_after_replace(league):
    league.write([league.bot("a"), league.bot("b")], deals=1)
    script = league.path / "a.py"
    first = script.read_text()
    play(league)
    games = Results.open(league.file).games()
    league.edit("a.py")
    second = script.read_text()
    assert play(league) == 2
    script.write_text(first)
    assert "it is version 1 again" in league.arena("plan").stderr
    assert play(league) == 0
    assert Results.open(league.file).games() == games
    assert play(league, replace="a") == 2
    assert rows(league.file)[0]["a"]["version"] == 3
    script.write_text(second)
    assert play(league) == 2
    script.write_text(first)
    assert play(league) == 0
    assert rows(league.file)[0]["a"]["version"] == 3


def test_an_entry_cannot_go_back_to_its_luckiest_version(league):
    home = league.path / "entries/one"
    home.mkdir(parents=True)
    (home / "bot.yaml").write_text(json.dumps({"command": [*PYTHON, "bot.py"]}))
    league.write([league.bot("b")], bots_from="entries/*/bot.yaml", deals=1)
    for ending in ("", "# edited", ""):
        (home / "bot.py").write_text(PLAIN.read_text() + ending)
        assert play(league) == 2
    assert rows(league.file)[0]["one"]["version"] == 3


def test_a_builtin_changes_with_its_revision(league, monkeypatch):
    league.write(["greedy", league.bot("b")], deals=1)
    play(league)
    monkeypatch.setitem(BUILTINS, "greedy", BUILTINS["greedy"]._replace(revision=99))
    assert play(league) == 2


def test_history_rates_every_version_on_one_scale(league):
    weak = league.bot("mine", command=[*PYTHON, "mine.py", "last"])
    league.write([weak, league.bot("other")], deals=8, rules={"magazine": 2, "turn_limit": 60})
    play(league)
    league.update(bots=[league.bot("mine"), league.bot("other")])
    play(league)
    history = json.loads(command("grabuge-arena", "history", league.results, "--json").stdout)
    old, new, other = history["versions"]
    assert [(x["name"], x["version"], x["current"], x["games"]) for x in (old, new, other)] == [
        ("mine", 1, False, 16),
        ("mine", 2, True, 16),
        ("other", 1, True, 32),
    ]
    assert (old["changed"], new["changed"], history["notes"]) == (None, "command", [])
    assert old["skill_low"] < old["skill"] < old["skill_high"] and old["skill"] < new["skill_low"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", old["first_played"])
    assert old["first_played"] == other["first_played"] <= new["first_played"]
    table = league.arena("history", "--bot", "mine").stdout
    assert re.search(r"^mine +\* 2 .* 16 .* command$", table, re.MULTILINE)
    assert "other" not in table
    assert "no bot" in league.arena("history", "--bot", "nobody", status=2).stderr

    league.edit("mine.py"), league.edit("other.py")
    play(league)
    assert "can't be compared" in compute_history(Results.open(league.file)).notes[0]


def test_reports_show_what_played_and_a_folder_is_enough(league):
    bots = [league.bot("a", options={"Depth": 7}), league.bot("b")]
    league.write(bots, name="Winter cup", deals=1)
    league.arena("run")
    games = league.export()
    league.update(bots=[bots[0] | {"options": {"Depth": 9}}, bots[1]], deals=77)
    league.arena("report", "--info")
    from_file = (league.results / "report.html").read_text()
    league.file.unlink()
    command("grabuge-arena", "report", league.results, "--info")
    for page in from_file, (league.results / "report.html").read_text():
        assert "Depth: 7" in page and "1 a match" in page and "Winter cup" in page
        assert "Depth: 9" not in page and "77 a match" not in page
    exported = command("grabuge-arena", "export", league.results).stdout
    assert [json.loads(line)["id"] for line in exported.splitlines()] == [x["id"] for x in games]
    assert "leave out --out" in (
        command("grabuge-arena", "export", league.results, "--out", "x", status=2).stderr
    )


def test_each_game_keeps_its_date_and_every_seats_time(league):
    league.write({"slow": fake("go:sleep=0.6"), "quick": fake()}, deals=1, time="0.3+0")
    play(league)
    listed = json.loads(league.arena("standings", "--forfeits", "--bot", "slow", "--json").stdout)
    assert len(listed["forfeits"]) == 2
    for forfeit in listed["forfeits"]:
        assert (forfeit["bot"], forfeit["reason"]) == ("slow", "timeout")
        assert forfeit["date"].endswith("Z")
        assert forfeit["clocks"][forfeit["seat"]] >= 0.3 > forfeit["cpus"][forfeit["seat"]]
    assert "(quick): 0." in league.arena("standings", "--forfeits").stdout
    assert league.arena("standings", "--forfeits", "--bot", "quick").stdout == ""


@pytest.mark.parametrize("broken", ["skip", "stop"])
def test_a_bot_that_no_longer_builds_is_stale_and_one_that_never_did_is_absent(league, broken):
    bots = [league.bot("a", build="test ! -e .broken"), league.bot("b"), league.bot("c")]
    league.write(bots, deals=1, broken=broken)
    play(league)
    (league.path / ".broken").touch()
    league.update(bots=[*bots, {"name": "dead", "command": "false"}])
    league.run(status=1 if broken == "skip" else 2)
    for source in league.file, league.results:
        standings, absent = rows(source)
        assert {name: row["status"] for name, row in standings.items()} == (
            {"a": "stale", "b": "ok", "c": "ok"}
        )
        assert standings["a"]["games"] == 4
        assert [each["name"] for each in absent] == ["dead"]
        assert "exited with status 1" in absent[0]["cause"]
    (league.path / ".broken").unlink()
    league.update(bots=bots)
    assert play(league) == 0
    assert rows(league.file)[0]["a"]["status"] == "ok"


@pytest.fixture
def wrapped(league, monkeypatch):
    """The keywords of a stored test of a bot behind a wrapper script."""
    monkeypatch.chdir(league.path)
    shutil.copy(PLAIN, "bot.py")
    (league.path / "run.sh").write_text(f"exec {shlex.join(PYTHON)} bot.py\n")
    weak = shlex.join([*PYTHON, str(PLAIN), "last"])
    test = {"new": "sh run.sh", "old": weak, "players": 2, "magazine": 2, "turn_limit": 60}
    return {**test, "elo1": 300, "seed": 1, "out": "kept", "concurrency": 2}


def test_a_stored_verdict_says_so_and_is_played_anew_once_a_bot_has_changed(
    wrapped, league, caplog
):
    caplog.set_level("INFO")
    first = sprt(**wrapped)
    assert first.verdict == "H1" and "stored already" not in caplog.text
    assert first.played == 2 * first.deals == first.wins + first.draws + first.losses
    assert len(Results.open("kept").games()) == first.played
    assert sprt(**wrapped).to_dict() == first.to_dict() | {"played": 0}
    assert f"All {first.played} games were stored already" in caplog.text
    league.edit("bot.py")
    assert sprt(**wrapped).played > 0
    assert "has changed (file bot.py)" in caplog.text


def test_a_name_may_be_typed_in_either_unicode_form(league):
    league.write([{"name": "Zo\xeb", "builtin": "book"}, "greedy"], deals=1)
    league.run()
    typed = "Zoe\u0308"
    assert "version 2" in league.run("--replace", typed).stderr
    for words in ["history"], ["export", "--decisions"], ["analyse"]:
        assert "Zo" in league.arena(*words, "--bot", typed).stdout
    assert read_bots([typed], League.load(league.file))[0].builtin == "book"
