"""A league that goes on while its bots come, go and change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.arena.club import PLAIN, PYTHON

FIXTURES = Path(__file__).parent / "store" / "fixtures"


def ids(games):
    return {game["id"] for game in games}


def without(name, games):
    return [game for game in games if name not in game["seats"]]


@pytest.mark.parametrize("partners", ["same", "mixed"])
def test_adding_a_bot_or_deals_plays_only_the_new_games(club, partners):
    bots = [club.bot(name) for name in "abcdef"]
    club.set(bots=bots[:5], partners=partners, matches_per_bot=4, deals=1)
    club.arena("run")
    first = club.export()
    assert "stored already" in club.arena("run").stderr
    club.set(bots=bots)
    said = club.arena("run").stderr
    second = club.export()
    assert without("f", second) == first
    assert f"Playing {len(second) - len(first)} games" in said
    assert len(second) - len(first) >= 8
    club.set(deals=2)
    assert f"Playing {len(second)} games" in club.arena("run").stderr
    assert club.export()[: len(second)] == second


def test_a_removed_bot_leaves_the_standings_and_its_games_stay(club):
    bots = [club.bot(name) for name in "abc"]
    club.set(bots=bots)
    club.arena("run")
    before = club.export()
    club.set(bots=bots[:2])
    assert {row["name"] for row in club.standings()["standings"]} == {"a", "b"}
    assert "stored already" in club.arena("run").stderr
    assert club.export() == without("c", before)
    club.set(bots=bots[::-1])
    assert "stored already" in club.arena("run").stderr
    assert club.export() == before


@pytest.mark.parametrize("how", ["file", "option", "flag"])
def test_a_changed_bot_plays_anew_and_its_old_games_are_kept_apart(club, how):
    bots = [club.bot(name) for name in "abc"]
    club.set(bots=bots, players=2)
    club.arena("run")
    before = club.export()
    if how == "file":
        club.edit("a.py")
    elif how == "option":
        club.set(bots=[bots[0] | {"options": {"Depth": 2}}, *bots[1:]])
    plan = club.arena("plan")
    assert f"12 games, {12 if how == 'flag' else 4} stored" in plan.stdout
    assert ('"a" has changed' in plan.stderr) == (how != "flag")
    said = club.arena("run", *(["--replace", "a"] if how == "flag" else [])).stderr
    assert {"file": "(file a.py)", "option": "(options)", "flag": "is replaced"}[how] in said
    assert "Playing 8 games" in said
    after = club.export()
    assert len(after) == 12
    assert ids(after) & ids(before) == ids(without("a", before))
    assert club.stored() == 20
    assert before[0]["id"] in club.arena("export", "--game", before[0]["id"]).stdout


def test_plan_takes_a_file_that_the_build_will_bring_back_for_no_change(club):
    built = club.bot("a", command=[*PYTHON, "made.py"], build="cp a.py made.py")
    club.set(bots=[built, "greedy"], players=2, deals=1)
    club.arena("run")
    (club.folder / "made.py").unlink()
    assert "1 deal, each played twice: 2 games, 2 stored" in club.arena("plan").stdout


def test_a_bot_that_is_edited_during_a_run_does_not_play_on_as_its_old_self(club):
    entry = club.bot("a")
    script = club.folder / "a.py"
    spoil = "\n    elif word == 'gameover':\n        open(__file__, 'a').write('#'); break\n"
    script.write_text(script.read_text().rstrip() + spoil)
    club.set(bots=[entry, "greedy"], players=2, deals=5)
    assert "a.py has changed since this run began" in club.arena("run", status=1).stderr
    assert club.stored() <= 2


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rules": {"magazine": 4}}, '"magazine" was 3 and is now 4'),
        ({"time": "5+0.1"}, '"time" was 10+0.1 and is now 5+0.1'),
        ({"players": 2}, '"players" was 4 and is now 2'),
        ({"seed": 6}, '"seed" was 5 and is now 6'),
    ],
)
def test_other_settings_are_refused_and_fresh_deletes_nothing(club, change, named):
    club.set(bots=[club.bot("a"), club.bot("b")])
    club.arena("run")
    before = club.export()
    club.set(**change)
    plan = club.arena("plan")
    assert named in plan.stderr
    assert "stored" not in plan.stdout
    assert named in club.arena("run", status=2).stderr
    assert club.export() == before
    club.arena("run", "--fresh")
    assert not ids(club.export()) & ids(before)
    assert club.export("--out", "club.results/set-aside/1") == before


def test_a_secret_seed_is_not_shown_when_it_is_refused(club):
    club.set(bots=[club.bot("a"), club.bot("b")], seed=None)
    club.arena("run")
    club.set(seed=1)
    assert '"seed" was a secret one and is now 1' in club.arena("run", status=2).stderr


def test_a_refused_run_sets_nothing_aside(club):
    bots = [club.bot("a"), club.bot("b")]
    club.set(bots=bots)
    club.arena("run")
    before = club.export()
    assert "no bot" in club.arena("run", "--replace", "c", status=2).stderr
    club.set(bots=[*bots, {"name": "c", "command": "./missing"}])
    club.arena("run", "--fresh", "--replace", "a", status=2)
    assert club.export() == before


def test_a_teacher_runs_a_folder_in_which_some_entries_are_broken(club):
    entries = {
        "ann": {"command": [*PYTHON, "bot.py"]},
        "built": {"command": [*PYTHON, "made.py"], "build": "cp bot.py made.py"},
        "typo": {"comand": "x"},
        "unbuilt": {"command": "./x", "build": "sh -c 'echo x.c:3: oops >&2; exit 1'"},
        "dead": {"command": "false"},
    }
    for name, keys in entries.items():
        folder = club.folder / "class" / name
        folder.mkdir(parents=True)
        shutil.copy(PLAIN, folder / "bot.py")
        (folder / "bot.yaml").write_text(json.dumps(keys))
    club.set(bots=["greedy"], bots_from="class/*/bot.yaml", players=2)
    stopped = club.arena("run", status=2).stderr
    club.set(broken="skip")
    skipped = club.arena("run", status=1).stderr
    for said in stopped, skipped:
        for cause in ('unknown key "comand"', "x.c:3: oops", "exited with status 1 before"):
            assert cause in said
    assert {row["name"] for row in club.standings()["standings"]} == {"greedy", "ann", "built"}
    club.edit("class/built/bot.py")
    assert "(file made.py)" in club.arena("run", status=1).stderr


def test_results_in_format_1_open_whole_and_go_on(club):
    (club.folder / "club.results").mkdir()
    with closing(sqlite3.connect(club.folder / "club.results" / "results.sqlite")) as connection:
        connection.executescript((FIXTURES / "results-1.sql").read_text())
    shutil.copy(FIXTURES / "results-1.yaml", club.folder / "club.yaml")
    exported = club.arena("export").stdout
    assert exported == (FIXTURES / "results-1.jsonl").read_text()
    for game in club.export():
        assert f"turns {game['turns']}\n" in club.arena("export", "--game", game["id"]).stdout
    assert "wrong" in club.arena("standings", "--forfeits").stdout
    club.arena("report")
    assert "stored already" in club.arena("run").stderr
    assert club.arena("export").stdout == exported
