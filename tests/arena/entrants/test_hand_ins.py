"""Folders of hand-ins, as they really arrive: each is an entry, or is named with the cause."""

import json
import shlex

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_bots.starters import write_starter
from grabuge_protocol import GrabugeError
from tests.league_folder import PLAIN, PYTHON
from tests.programs import command
from tests.tools import needs

ENTRY = f"command: {shlex.join([*PYTHON, 'bot.py'])}\n"
SHELL_BOT = """#!/bin/sh
while read -r word first second rest; do
    case $word in
        grabuge) echo grabugeok ;;
        isready) echo readyok ;;
        legal) move=$first ;;
        go) echo "bestmove $second $move" ;;
    esac
done
"""
PLAYING = {"good", "nested", "starter", "yml"}
CAUSES = {
    "empty": "the folder is empty",
    "forgot": "it holds no bot.yaml: write one",
    "notepad": 'rename "bot.yaml.txt" to bot.yaml',
    "two": 'it holds both "a/bot.yaml" and "b/bot.yaml"',
    "zipped": '"bot.zip" can\'t be unpacked',
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
        if name.endswith((".yaml", ".yml")):
            (folder / name).with_name("bot.py").write_text(PLAIN.read_text())


@pytest.fixture
def entries(league):
    folder = league.path / "entries"
    sound = ["good/bot.yaml", "nested/hand-in/my bot/bot.yaml", "yml/Bot.yml"]
    write(folder, dict.fromkeys([*sound, "two/a/bot.yaml", "two/b/bot.yaml"], ENTRY))
    others = ["zipped/bot.zip", "loose.tar.gz", "notepad/bot.yaml.txt", "forgot/main.py"]
    write(folder, dict.fromkeys([*others, "nested/__MACOSX/x", "empty/.DS_Store", ".hidden/x"], ""))
    write_starter("python", folder / "starter")
    return folder


def test_a_pattern_of_folders_takes_each_or_says_why_not(league, entries):
    league.write([], bots_from="entries/*", broken="skip", deals=1, rules={"turn_limit": 2})
    plan = league.arena("plan").stdout
    outcome = league.run(status=1)
    standings = json.loads(outcome.stdout)
    assert {row["name"] for row in standings["standings"] if row["games"]} == PLAYING
    absent = {each["name"]: each["cause"] for each in standings["absent"]}
    assert absent.keys() == CAUSES.keys()
    for name, cause in CAUSES.items():
        assert cause in absent[name] and cause in outcome.stderr
        assert f"  {name} (can't be read)" in plan
    assert plan.count("(new)") == len(PLAYING)
    assert league.arena("plan").stdout.count("(version 1)") == len(PLAYING)
    assert command("grabuge", "game", entries / "nested", entries / "yml", "--turn-limit", 2)


def test_a_pattern_of_files_warns_of_the_hand_ins_that_it_misses(league, entries):
    league.write([], bots_from="entries/*/bot.yaml", deals=1, rules={"turn_limit": 2})
    outcome = league.run()
    for name in (*CAUSES, "nested", "yml"):
        (line,) = [x for x in outcome.stderr.splitlines() if f'Warning: "{name}" is no entry' in x]
        assert 'With "entries/*" it would be an entry' in line
    absent = {each["name"] for each in json.loads(outcome.stdout)["absent"]}
    assert absent == {*CAUSES, "nested", "yml"}


@pytest.mark.parametrize(
    "keys", ["command: ./bot.sh", "command: sh bot.sh", "command: ./bot.py\nbuild: ./build.sh"]
)
def test_scripts_with_windows_line_ends_run(league, keys):
    python = f"#!{shlex.join(PYTHON)}\n{PLAIN.read_text()}"
    build = "#!/usr/bin/env sh\nif true; then\n  true\nfi\n"
    files = {"bot.yaml": keys, "bot.sh": SHELL_BOT, "bot.py": python, "build.sh": build}
    write(league.path / "entries/one", {x: text.replace("\n", "\r\n") for x, text in files.items()})
    league.write([league.bot("b")], bots_from="entries/*", deals=1)
    with Arena(League.load(league.file)) as arena:
        assert [game.offender for game in arena.play()] == [None, None]


@pytest.mark.parametrize(
    "files",
    [
        {"bot.yaml": "builtin: book"},
        {"bot.yaml": "command: grabuge-bot book"},
        {
            "bot.yaml": "command: sh run.sh",
            "run.sh": "# not grabuge-bot greedy\ngrabuge-bot book\n",
        },
    ],
)
def test_an_entry_that_is_just_a_builtin_is_warned_of_and_marked(league, caplog, files):
    write(league.path / "entries", {"honest/bot.yaml": ENTRY})
    write(league.path / "entries/lazy", files)
    league.write([], bots_from="entries/*")
    with Arena(League.load(league.file)):
        pass
    assert caplog.messages == ['entry "lazy" is just the built-in "book"']
    rows = Results.open(league.results).standings().to_dict()["standings"]
    assert {row["name"]: row["builtin"] for row in rows} == {"honest": None, "lazy": "book"}


def test_build_output_goes_to_the_log_once(league):
    write(league.path / "entries/one", {"bot.yaml": ENTRY + "build: echo x.c:3 is unused"})
    league.write([league.bot("b")], bots_from="entries/*")
    for _ in range(2):
        with Arena(League.load(league.file)):
            pass
    assert league.log("one").count("x.c:3 is unused") == 1


@needs("bwrap")
def test_a_build_that_wants_the_network_is_told_so_by_the_league_and_by_check(league):
    build = "build: sh -c 'echo Could not resolve host >&2; exit 6'"
    write(league.path / "entries/one", {"bot.yaml": ENTRY + build})
    league.write(["greedy"], bots_from="entries/*", sandbox=True)
    with pytest.raises(GrabugeError, match="the sandbox has none"), Arena(League.load(league.file)):
        pass
    check = ["grabuge", "check", league.path / "entries/one"]
    assert "the sandbox has none" in command(*check, "--sandbox", status=2).stderr
    assert "sandbox" not in command(*check, status=2).stderr
