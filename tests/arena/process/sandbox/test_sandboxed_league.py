"""Through `grabuge-arena run`, each attempt succeeds without the sandbox and fails with it."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from grabuge_arena.process.sandbox import MAX_TASKS
from tests.tools import needs

pytestmark = [pytest.mark.slow, needs("bwrap")]

ARENA = Path(sys.executable).with_name("grabuge-arena")
TRESPASSER = Path(__file__).parents[3] / "fakes/trespasser.py"


def arena(*arguments, **options):
    return subprocess.run([ARENA, *arguments], capture_output=True, text=True, **options)


def write_league(folder, sandbox, attempt, target):
    """The trespasser's folder, which is `~` in `target`, holds the league and its rival."""
    (folder / "rival").mkdir(parents=True)
    shutil.copy(TRESPASSER, folder)
    shutil.copy(TRESPASSER, folder / "rival/bot.py")
    trespass = [sys.executable, "trespasser.py", attempt, target.replace("~", str(folder))]
    league = {
        "partners": "same",
        "deals": 1,
        "time": 100,
        "startup": 100,
        "concurrency": 1,
        "sandbox": sandbox,
        "rules": {"turn_limit": 8},
        "bots": [
            {"name": "trespasser", "command": trespass, "memory": 128},
            {
                "name": "rival",
                "command": [sys.executable, "bot.py", "read", "bot.py"],
                "cwd": "rival",
            },
        ],
    }
    (folder / "league.yaml").write_text(json.dumps(league))
    return folder / "league.yaml"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("attempt", "target", "failure"),
    [
        ("results", "~/league.results", "AssertionError"),  # It holds only the way to its copy.
        ("read", "~/league.yaml", "FileNotFoundError"),
        ("read", "~/rival/bot.py", "FileNotFoundError"),
        ("connect", "{port}", "ConnectionRefusedError"),
        ("note", "{scratch}/notes", "FileNotFoundError"),
        ("memory", "200", "MemoryError"),
        ("scratch", "{scratch}/big", "No space left"),
        ("children", str(MAX_TASKS + 5), "BlockingIOError"),
    ],
)
def test_an_attempt_costs_the_bot_its_own_games(tmp_path, port, attempt, target, failure):
    # Above the bot's folder, which inside the sandbox is scratch if the tests' files are in /tmp.
    if "scratch" in target and not tmp_path.is_relative_to("/tmp"):
        pytest.skip("needs the tests' temporary files in /tmp")
    target = target.format(port=port, scratch=tmp_path)
    for sandbox in (False, True):
        league = write_league(tmp_path / str(sandbox), sandbox, attempt, target)
        run = arena("run", league, "--json")
        assert run.returncode == 0, run.stderr
        result = json.loads(run.stdout)
        faults = {bot["name"]: bot["faults"] for bot in result["standings"]}
        assert (result["games"], faults) == (2, {"trespasser": 2 * sandbox, "rival": 0})
    logs = (path for path in league.with_suffix(".results").rglob("*") if path.is_file())
    assert any(failure.encode() in path.read_bytes() for path in logs)


@pytest.mark.parametrize("target", ["league.results/lock", "rival/bot.py", "class/late/bot.yaml"])
def test_a_sequential_test_hides_the_rest_of_its_league(tmp_path, target):
    league = write_league(tmp_path, False, "read", f"~/{target}")
    league.write_text(json.dumps(json.loads(league.read_text()) | {"bots_from": "class/*/*.yaml"}))
    for path in (tmp_path / "league.results/lock", tmp_path / "class/late/bot.yaml"):
        path.parent.mkdir(parents=True)
        path.write_text("not a bot")
    sprt = ["sprt", "trespasser", "greedy", "--league", league, "--max-deals", "1"]
    free, confined = arena(*sprt), arena(*sprt, "--sandbox")
    assert (free.returncode, confined.returncode) == (3, 3), confined.stderr
    assert "forfeit" not in free.stderr
    assert "FileNotFoundError" in confined.stderr


def test_without_bubblewrap_the_league_refuses_to_start(tmp_path):
    league = write_league(tmp_path, True, "read", "league.yaml")
    run = arena("run", league, env={**os.environ, "PATH": str(tmp_path)})
    assert run.returncode == 2
    assert "apt install bubblewrap" in run.stderr


@needs("cc")
@pytest.mark.quick
def test_entries_are_built_and_played_inside_and_a_broken_one_is_skipped(tmp_path):
    for name, entry in (
        ("ann", "build: cc ok.c\ncommand: ./a.out"),
        ("eve", "cwd: ..\ncommand: x"),
    ):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bot.yaml").write_text(entry)
    (tmp_path / "ann/ok.c").write_text(
        '#include <unistd.h>\nint main(){execlp("grabuge-bot", "grabuge-bot", "greedy", NULL);}'
    )
    league = tmp_path / "league.yaml"
    league.write_text(
        "{sandbox: true, broken: skip, deals: 1, players: 2, startup: 100, time: 100,"
        " bots: [book], bots_from: '*/bot.yaml'}"
    )
    run = arena("run", league, "--json")
    assert run.returncode == 1, run.stderr
    assert "cwd leads outside" in run.stderr
    standings = json.loads(run.stdout)["standings"]
    assert {(bot["name"], bot["games"], bot["faults"]) for bot in standings} == {
        ("ann", 2, 0),
        ("book", 2, 0),
    }
