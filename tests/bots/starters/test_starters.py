import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from grabuge_bots import play_game
from grabuge_bots.starters import SEARCH_STARTERS, STARTERS, write_starter
from grabuge_protocol import Rules
from tests.programs import command
from tests.tools import needs

pytestmark = pytest.mark.slow


def programs(language):
    starter = STARTERS[language]
    lines = filter(None, (starter.build, starter.command))
    return [line.split()[0] for line in lines if not line.startswith("./")]


each_language = pytest.mark.parametrize(
    "language", [pytest.param(name, marks=needs(*programs(name))) for name in STARTERS]
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Gives a language's folder, which is written and built once, without a warning."""
    root = tmp_path_factory.mktemp("my bots é")

    def folder(language):
        if not (root / language).exists():
            command("grabuge", "new", language, root / language)
            if build := STARTERS[language].build:
                done = command(*shlex.split(build), cwd=root / language)
                assert done.stdout + done.stderr == ""
        return root / language

    return folder


def run_league(folder, file="league.yaml"):
    done = command("grabuge-arena", "run", file, "--json", "--concurrency", 1, cwd=folder)
    return {row["name"]: row for row in json.loads(done.stdout)["standings"]}


def shorten_league(folder):
    """One deal against greedy, with the bot's own keys as they were written."""
    file = folder / "league.yaml"
    text = re.sub(r"deals: \d+", "deals: 1", file.read_text())
    file.write_text(re.sub(r"  - (?!name:|greedy).*\n", "", text))


@each_language
def test_a_starter_passes_every_step_of_check(built, language):
    done = command("grabuge", "check", ".", "--json", cwd=built(language))
    unsure = [s["name"] for s in json.loads(done.stdout)["steps"] if s["status"] != "passed"]
    assert set(unsure) <= {"little time"}  # A loaded machine can earn that note.


NEW_GAME = "newgame players 2 seat 0 dealer 1 decks 2 magazine 20 discard many limit 9"
NEW_GAME += " talk penalty seed 1"
POSITION = (
    "position seat 0 turn 5 phase play hand 37 centre - magazines Q:19,4:20"
    " tables 2/3/K8/4,-/-/-/- hands 2,5 stock 50 idle 0"
)
LEGAL = "legal d3a d3b d3c d3d d7a d7b d7c d7d"


@pytest.mark.parametrize(
    "language", [pytest.param(x, marks=needs(*programs(x))) for x in STARTERS if x != "sh"]
)
def test_a_starter_uses_its_option_and_says_what_a_request_lacks(built, language):
    go = "go id 1 time 1000 inc 0"
    lines = ["grabuge 1", NEW_GAME, LEGAL, go, POSITION, LEGAL, go, POSITION, go]
    lines += ["setoption name Stack value 2", POSITION, LEGAL, go, "quit", ""]
    words = shlex.split(STARTERS[language].command)
    done = command(*words, cwd=built(language), typed="\n".join(lines))
    assert done.stdout.splitlines()[1:] == [
        *("option name Stack type spin default 0 min 0 max 20", "grabugeok 1"),
        *("info pile cost 1", "bestmove 1 d7a", "info pile cost 0", "bestmove 1 d7c"),
    ]
    assert re.findall(r'no "(\w+)" line came before "go"', done.stderr) == ["position", "legal"]


def test_untouched_starters_are_entries_under_their_folders_names(tmp_path):
    for name in "ann", "bob":
        write_starter("sh", tmp_path / "students" / name)
    keys = {"players": 2, "deals": 1, "bots_from": "students/*/bot.yaml"}
    (tmp_path / "league.yaml").write_text(json.dumps(keys))
    assert {x: row["games"] for x, row in run_league(tmp_path).items()} == {"ann": 2, "bob": 2}


@each_language
def test_a_starter_is_built_by_its_league_and_finishes_it(tmp_path, language):
    command("grabuge", "new", language, tmp_path)
    shorten_league(tmp_path)
    mine = run_league(tmp_path)["mine"]
    assert (mine["games"], mine["faults"]) == (2, 0)


@needs(*(program for language in STARTERS for program in programs(language)))
def test_one_league_seats_all_eight_languages_and_each_plays_as_greedy(built, tmp_path):
    names = list(STARTERS)
    bots = [{"name": n, "command": STARTERS[n].command, "cwd": str(built(n))} for n in names]
    league = {"players": 8, "deals": 2, "partners": [names[:4], names[4:]], "bots": bots}
    (tmp_path / "all.yaml").write_text(json.dumps(league))
    rows = run_league(tmp_path, "all.yaml")
    assert {name: (row["games"], row["faults"]) for name, row in rows.items()} == dict.fromkeys(
        names, (4, 0)
    )
    for line in command("grabuge-arena", "export", "all.yaml", cwd=tmp_path).stdout.splitlines():
        game = json.loads(line)
        assert sorted(game["seats"]) == sorted(names)
        record = command("grabuge-arena", "export", "all.yaml", "--game", game["id"], cwd=tmp_path)
        story = command("grabuge", "replay", "-", typed=record.stdout).stdout
        seed = int(re.match(r"Seed (\d+)", story)[1])
        result = play_game(["greedy", "greedy"], Rules(8), seed)
        assert (list(result.magazines), result.turns) == (game["magazines"], game["turns"])


@needs("cc")
def test_an_edit_is_built_and_replayed_and_an_unchanged_bot_is_not(tmp_path):
    command("grabuge", "new", "c", tmp_path)
    shorten_league(tmp_path)
    source = tmp_path / "bot.c"
    assert "Playing" in command("grabuge-arena", "run", "league.yaml", cwd=tmp_path).stderr
    assert "Playing" not in command("grabuge-arena", "run", "league.yaml", cwd=tmp_path).stderr
    source.write_text(source.read_text().replace('"d%c%c"', '"x%c%c"'))
    assert run_league(tmp_path)["mine"]["faults"] == 2


@pytest.mark.parametrize(
    "language", [pytest.param(x, marks=needs(*y.programs)) for x, y in SEARCH_STARTERS.items()]
)
def test_a_search_starter_builds_cleanly_passes_check_and_wins(tmp_path, language):
    command("grabuge", "new", language, tmp_path, "--search")
    starter = SEARCH_STARTERS[language]
    if starter.build:
        done = command(*shlex.split(starter.build), cwd=tmp_path)
        assert done.stdout + done.stderr == ""
    # No environment is active, so `python3` would lack the kit.
    grabuge = "env", "PATH=/usr/bin:/bin", Path(sys.executable).with_name("grabuge")
    done = command(*grabuge, "check", starter.command, "--json", cwd=tmp_path)
    unsure = [s["name"] for s in json.loads(done.stdout)["steps"] if s["status"] != "passed"]
    assert set(unsure) <= {"little time"}

    def result(*flags):
        game = "game", starter.command, "random", "--players", 2, "--seed", 1, "--json", *flags
        return json.loads(command(*grabuge, *game, cwd=tmp_path).stdout)

    assert result()["winner"] == 0
    assert result("--option", "Threat=300") != result()


def test_a_search_starter_is_refused_for_other_languages_and_beside_a_core_folder(tmp_path):
    refused = command("grabuge", "new", "go", tmp_path, "--search", status=2).stderr
    assert "choose from python, c, cpp" in refused
    (tmp_path / "core").mkdir()
    assert "core exists" in command("grabuge", "new", "c", tmp_path, "--search", status=2).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["core"]


@pytest.mark.parametrize("name", ["bot.c", "bot.yaml", "league.yaml", "bot"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("precious")
    assert name in command("grabuge", "new", "c", tmp_path, status=2).stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "precious"}


def test_bad_arguments_name_the_cause(tmp_path):
    assert "choose from python" in command("grabuge", "new", "cobol", tmp_path, status=2).stderr
    (tmp_path / "file").touch()
    assert "not a folder" in command("grabuge", "new", "go", tmp_path / "file", status=2).stderr


def test_the_next_steps_are_printed_and_a_missing_compiler_is_named(tmp_path):
    program = shutil.which("grabuge", path=command("printenv", "PATH").stdout.strip())
    done = command("env", "PATH=", program, "new", "C++", "my bot", cwd=tmp_path)
    assert "cd 'my bot'\n  grabuge check . " in done.stdout
    assert "needs c++" in done.stderr
