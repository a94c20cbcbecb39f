"""A league that goes on while its bots come, go and change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.league_folder import PLAIN, PYTHON

FIXTURES = Path(__file__).parents[1] / "store" / "fixtures"


def ids(games):
    return {game["id"] for game in games}


def without(name, games):
    return [game for game in games if name not in game["seats"]]


@pytest.mark.parametrize("partners", ["same", "mixed"])
def test_adding_a_bot_or_deals_plays_only_the_new_games(league, partners):
    bots = [league.bot(name) for name in "abcdef"]
    league.write(bots[:5], partners=partners, matches_per_bot=4, deals=1, players=4)
    league.arena("run")
    first = league.export()
    assert "stored already" in league.arena("run").stderr
    league.update(bots=bots)
    said = league.arena("run").stderr
    second = league.export()
    assert without("f", second) == first
    assert f"Playing {len(second) - len(first)} games" in said
    assert len(second) - len(first) >= 8
    league.update(deals=2)
    assert f"Playing {len(second)} games" in league.arena("run").stderr
    assert league.export()[: len(second)] == second


def test_a_removed_bot_leaves_the_standings_and_its_games_stay(league):
    bots = [league.bot(name) for name in "abc"]
    league.write(bots, players=4)
    league.arena("run")
    before = league.export()
    league.update(bots=bots[:2])
    assert {row["name"] for row in league.standings()["standings"]} == {"a", "b"}
    assert "stored already" in league.arena("run").stderr
    assert league.export() == without("c", before)
    league.update(bots=bots[::-1])
    assert "stored already" in league.arena("run").stderr
    assert league.export() == before


@pytest.mark.parametrize("how", ["file", "option", "flag"])
def test_a_changed_bot_plays_anew_and_its_old_games_are_kept_apart(league, how):
    bots = [league.bot(name) for name in "abc"]
    league.write(bots, players=2)
    league.arena("run")
    before = league.export()
    if how == "file":
        league.edit("a.py")
    elif how == "option":
        league.update(bots=[bots[0] | {"options": {"Depth": 2}}, *bots[1:]])
    plan = league.arena("plan")
    assert f"12 games, {12 if how == 'flag' else 4} stored" in plan.stdout
    assert ('"a" has changed' in plan.stderr) == (how != "flag")
    said = league.arena("run", *(["--replace", "a"] if how == "flag" else [])).stderr
    assert {"file": "(file a.py)", "option": "(options)", "flag": "is replaced"}[how] in said
    assert "Playing 8 games" in said
    after = league.export()
    assert len(after) == 12
    assert ids(after) & ids(before) == ids(without("a", before))
    assert league.stored() == 20
    assert before[0]["id"] in league.arena("export", "--game", before[0]["id"]).stdout


def test_other_settings_are_refused_and_fresh_deletes_nothing(league):
    bots = [league.bot("a"), league.bot("b")]
    league.write(bots, players=4)
    league.arena("run")
    before = league.export()
    for change, named in [
        ({"rules": {"magazine": 4}}, '"magazine" was 2 and is now 4'),
        ({"time": "5+0.1"}, '"time" was 200+0 and is now 5+0.1'),
        ({"players": 2}, '"players" was 4 and is now 2'),
        ({"seed": 6}, '"seed" was 1 and is now 6'),
    ]:
        league.write(bots, **{"players": 4} | change)
        assert named in league.arena("run", status=2).stderr
    plan = league.arena("plan")
    assert named in plan.stderr
    assert "stored" not in plan.stdout
    assert league.export() == before
    league.arena("run", "--fresh")
    assert not ids(league.export()) & ids(before)
    assert league.export("--out", "league.results/set-aside/1") == before


def test_a_secret_seed_is_not_shown_when_it_is_refused(league):
    league.write([league.bot("a"), league.bot("b")], seed=None, players=4)
    league.arena("run")
    league.update(seed=1)
    assert '"seed" was a secret one and is now 1' in league.arena("run", status=2).stderr


def test_a_refused_run_sets_nothing_aside(league):
    bots = [league.bot("a"), league.bot("b")]
    league.write(bots, players=4)
    league.arena("run")
    before = league.export()
    assert "no bot" in league.arena("run", "--replace", "c", status=2).stderr
    league.update(bots=[*bots, {"name": "c", "command": "./missing"}])
    league.arena("run", "--fresh", "--replace", "a", status=2)
    assert league.export() == before


def test_a_teacher_runs_a_folder_in_which_some_entries_are_broken(league):
    entries = {
        "ann": {"command": [*PYTHON, "bot.py"]},
        "built": {"command": [*PYTHON, "made.py"], "build": "cp bot.py made.py"},
        "typo": {"comand": "x"},
        "unbuilt": {"command": "./x", "build": "sh -c 'echo x.c:3: oops >&2; exit 1'"},
        "dead": {"command": "false"},
    }
    for name, keys in entries.items():
        folder = league.path / "class" / name
        folder.mkdir(parents=True)
        shutil.copy(PLAIN, folder / "bot.py")
        (folder / "bot.yaml").write_text(json.dumps(keys))
    league.write(["greedy"], bots_from="class/*/bot.yaml", players=2)
    stopped = league.arena("run", status=2).stderr
    league.update(broken="skip")
    skipped = league.arena("run", status=1).stderr
    for said in stopped, skipped:
        for cause in ('unknown key "comand"', "x.c:3: oops", "exited with status 1 before"):
            assert cause in said
    assert {row["name"] for row in league.standings()["standings"]} == {"greedy", "ann", "built"}
    league.edit("class/built/bot.py")
    assert "(file bot.py)" in league.arena("run", status=1).stderr


def test_results_in_format_1_open_whole_and_go_on(league):
    league.results.mkdir()
    with closing(sqlite3.connect(league.database)) as connection:
        connection.executescript((FIXTURES / "results-1.sql").read_text())
    shutil.copy(FIXTURES / "results-1.yaml", league.file)
    exported = league.arena("export").stdout
    as_it_was = (FIXTURES / "results-1.jsonl").read_text().splitlines()
    assert league.export() == list(map(json.loads, as_it_was))
    for game in league.export():
        assert f"turns {game['turns']}\n" in league.arena("export", "--game", game["id"]).stdout
    assert "wrong" in league.arena("standings", "--forfeits").stdout
    league.arena("report")
    assert "stored already" in league.arena("run").stderr
    assert league.arena("export").stdout == exported
