"""The forms of a BOT: a folder, a league's bot, and options for either."""

import json
import shutil

import pytest

import grabuge_arena
from grabuge_arena.entrants.arguments import read_bots
from grabuge_protocol import GrabugeError
from tests.league_folder import FOR_EVER, GRABUGE, PLAIN, PYTHON

SHORT = ["--seed", 1, "--magazine", 2, "--time", FOR_EVER]


def write_folder(path, **keys):
    """A bot that runs only once it is built, and notes each build."""
    path.mkdir(parents=True, exist_ok=True)
    shutil.copy(PLAIN, path / "source.py")
    build = ["sh", "-c", 'cp source.py built.py && echo built >> "$0"', f"{path}.log"]
    keys = {"command": [*PYTHON, "built.py"], "build": build, **keys}
    (path / "bot.yaml").write_text(json.dumps(keys))


@pytest.fixture
def here(league, monkeypatch):
    monkeypatch.chdir(league.path)
    write_folder(league.path / "mine", options={"Depth": 2})
    return league.path


def grabuge(league, *words, status=0):
    outcome = league.finish(league.start(GRABUGE, *words))
    assert outcome.returncode == status, outcome.stderr
    return outcome


def test_a_folder_is_built_once_and_the_option_goes_to_the_first_bots_seats(league, here):
    words = ["mine", "mine/", "--players", 4, "--option", "Depth=5", "--record", "-"]
    record = grabuge(league, "game", *words, *SHORT).stdout
    grabuge(league, "game", *words, *SHORT)
    assert (here / "mine.log").read_text() == "built\n"
    assert sorted(path.name for path in (here / "mine").iterdir()) == ["bot.yaml", "source.py"]
    options = [line for line in record.splitlines() if line.startswith("option")]
    assert [line.split()[-1] for line in options] == ["5", "2", "5", "2"]
    assert "mine[Depth=5]" in record


def test_game_takes_bots_and_settings_from_a_league(league, here):
    league.write([league.bot("ann"), league.bot("bob")], players=4)
    words = ["game", "ann", "mine", "--league", "league.yaml", "--json"]
    assert json.loads(grabuge(league, *words).stdout)["seats"] == ["ann", "mine"] * 2
    said = grabuge(league, "check", "anne", "--league", "league.yaml", status=2).stderr
    assert 'Nor does league.yaml have such a bot. Did you mean "ann"?' in said


def test_play_builds_a_folder(league, here):
    said = grabuge(league, "play", "mine", "--option", "Depth=3", *SHORT)
    assert 'Building "mine"' in said.stderr
    assert "You leave the table" in said.stdout


@pytest.mark.parametrize("command", [["check"], ["game", "mine"]])
def test_an_option_that_the_bot_lacks_is_bad_input(league, here, command):
    said = grabuge(league, *command, "mine", "--option", "Dept=1", status=2).stderr
    assert 'it has no option "Dept". It declares Depth' in said


def test_sprt_gives_each_side_its_options(league, here):
    short = {"players": 2, "magazine": 2, "time": FOR_EVER, "concurrency": 1, "max_deals": 1}
    grabuge_arena.sprt("mine", "mine", option={"Depth": 7}, old_option="Depth=8", out="o", **short)
    record = league.records("o")[0]
    assert [x.split()[-1] for x in record.splitlines() if x.startswith("option")] == ["7", "8"]


def test_a_folder_wins_over_a_program_and_not_over_a_builtin(here):
    for name in "book", "sh", "my bot", "it's":
        write_folder(here / name)
    book, *folders = read_bots(["book", "sh", "./book", "./sh", "my bot", "it's"])
    assert book.builtin == "book"
    assert [bot.cwd.name for bot in folders] == ["sh", "book", "sh", "my bot", "it's"]


def test_a_program_wins_over_a_folder_that_has_no_bot_file(here):
    (here / "sh").mkdir()
    program, folder = read_bots(["sh", "./sh"])
    assert program.command == ("sh",)
    assert folder.cwd.name == "sh"


def test_the_current_folder_is_a_bot_with_its_own_name(here, monkeypatch):
    monkeypatch.chdir("mine")
    [bot] = read_bots(["."])
    assert (bot.name, bot.cwd, bot.own_folder) == ("mine", here / "mine", here / "mine")


@pytest.mark.parametrize(
    ("bot", "option", "message"),
    [
        ("mine", "Depth", "NAME=VALUE"),
        ("mine", "=3", "one word"),
        ("mine", "Depth=1\nquit", "one line"),
        ("mine/bot.yaml", None, "give the folder"),
        ("outside", None, "outside/bot.yaml:1: .* cwd leads outside"),
    ],
)
def test_bad_arguments_are_refused(here, bot, option, message):
    write_folder(here / "outside", cwd="..")
    with pytest.raises(GrabugeError, match=message):
        read_bots([bot], options=[option])
