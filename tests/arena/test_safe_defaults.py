"""With no word about safety in the league file, strangers are confined and secrets stay secret."""

import os
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from grabuge_arena import Arena, League
from grabuge_arena.config.spec import DEFAULT_MEMORY
from grabuge_protocol import GrabugeError
from tests.league_folder import ARENA, GRABUGE, PLAIN, PYTHON
from tests.programs import command
from tests.tools import needs

BUILTINS = ["greedy", "random"]
READER = """
import sys
for line in sys.stdin:
    words = line.split()
    # more
    if words[0] == "quit":
        break
    if words[0] == "legal":
        move = words[1]
    if words[0] == "go":
        print("bestmove", words[words.index("id") + 1], move, flush=True)
    if answer := {"grabuge": "grabugeok 1", "isready": "readyok"}.get(words[0]):
        print(answer, flush=True)
"""


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def escape(league):
    """The file that the league's one entry writes outside its folder, if it can."""
    mark = league.path / "escaped"
    (league.path / "in/x").mkdir(parents=True)
    attempt = f"import os\nos.system('touch {mark}')\n"
    (league.path / "in/x/bot.py").write_text(attempt + PLAIN.read_text())
    league.write(["greedy"], bots_from="in/*", deals=1, seed=None, sandbox=None)
    return mark


@needs("bwrap")
def test_an_entry_is_confined_unless_the_file_says_otherwise(league, escape):
    league.run()
    game = league.start(GRABUGE, "game", "x", "greedy", "--league", league.file)
    assert league.finish(game).returncode == 0
    assert not escape.exists()
    league.update(sandbox=False)
    league.run()
    assert escape.exists()


def test_without_a_sandbox_entries_do_not_play_and_both_ways_out_are_named(league, escape):
    bare = ["env", f"PATH={os.path.dirname(ARENA)}"]
    said = league.run(status=2, before=bare).stderr
    assert "install bubblewrap" in said and '"sandbox: false"' in said
    assert not escape.exists()


@needs("bwrap")
def test_a_forgotten_flag_does_not_let_the_bots_out(league):
    league.write(BUILTINS, deals=1, sandbox=None)
    league.run("--sandbox")
    assert "were played in the sandbox" in league.run(status=2).stderr
    league.update(sandbox=False)
    league.run()


@needs("git")
def test_results_are_closed_once_and_hidden_from_git(league):
    league.write(BUILTINS, deals=1)
    (league.results / "logs").mkdir(parents=True)
    league.results.chmod(0o755)
    league.run()
    assert mode(league.results) == 0o700
    subprocess.run(["git", "init", "-q"], cwd=league.path, check=True)
    untracked = subprocess.check_output(["git", "status", "--porcelain"], cwd=league.path)
    assert untracked == b"?? league.yaml\n"
    league.results.chmod(0o750)
    league.run("--fresh")
    assert mode(league.results) == 0o750


def test_a_folder_with_the_users_files_is_left_open_but_the_seed_is_not(league):
    league.write(BUILTINS, deals=1)
    league.path.chmod(0o755)
    for _ in range(2):
        league.run("--out", ".", "--fresh")
        assert mode(league.path) == 0o755 and not (league.path / ".gitignore").exists()
        assert mode(league.path / "results.sqlite") == 0o600
    assert os.listdir(league.path / "set-aside") == ["1"]


@pytest.mark.parametrize("pattern", ["in/*", "in/*/bot.py"])
def test_a_stray_file_is_told_to_the_operator_alone(league, escape, pattern):
    for name in "Surname_s1234567.zip", "Surname_notes.txt":
        (league.path / "in" / name).write_text("command: python3 x/bot.py")
    league.update(bots_from=pattern, sandbox=False)
    outcome = league.run("--publish", "site")
    assert "Surname_s1234567.zip: this file is no entry" in outcome.stderr
    assert "Surname" not in outcome.stdout + league.arena("standings", "--format", "csv").stdout
    for path in (*league.results.rglob("*"), *(league.path / "site").rglob("*")):
        assert path.is_dir() or b"Surname" not in path.read_bytes()


def test_a_leagues_memory_wins_over_the_folders_even_at_the_default(league):
    (league.path / "mine").mkdir()
    shutil.copy(PLAIN, league.path / "mine/bot.py")
    (league.path / "mine/bot.yaml").write_text("command: python3 bot.py\nmemory: 64")
    league.write([{"cwd": "mine", "memory": DEFAULT_MEMORY}, {"cwd": "mine", "name": "small"}])
    assert [bot.memory for bot in League.load(league.file).bots] == [DEFAULT_MEMORY, 64]


def test_playing_from_another_thread_is_not_taken_for_damage(league):
    league.write(BUILTINS, deals=1)
    with Arena(League.load(league.file)) as arena, ThreadPoolExecutor() as pool:
        with pytest.raises(GrabugeError, match="another thread") as raised:
            pool.submit(lambda: list(arena.play())).result()
        assert "damaged" not in str(raised.value)
    league.run()


@pytest.mark.parametrize(
    "words", ["game greedy book --record", "play --record", "replay game.txt --html"]
)
def test_an_output_replaces_only_a_file_of_its_own_kind(tmp_path, words):
    (tmp_path / "bot.py").write_text("source")
    for _ in range(2):
        command(GRABUGE, "game", *BUILTINS, "--turn-limit=1", "--record", "game.txt", cwd=tmp_path)
    said = command(GRABUGE, *words.split(), "bot.py", cwd=tmp_path, status=2).stderr
    assert "bot.py exists and is not a" in said
    assert (tmp_path / "bot.py").read_text() == "source"


def test_a_flag_with_one_value_is_refused_twice():
    said = command(ARENA, "sprt", *BUILTINS, "--partner", "x", "--partner=book", status=2).stderr
    assert "--partner takes one value" in said


def test_check_plays_at_the_leagues_table(league):
    only = "assert words[0] != 'newgame' or ' players 2 ' in line and ' magazine 2 ' in line"
    (league.path / "bot.py").write_text(READER.replace("# more", only))
    league.write({"mine": [*PYTHON, "bot.py"], "other": "true"})
    command(GRABUGE, "check", "mine", "--league", league.file)


@pytest.mark.parametrize("word", ["grabuge", "isready", "go"])
def test_check_does_not_blame_flushing_for_a_crash(tmp_path, word):
    (tmp_path / "bot.py").write_text(READER.replace("# more", f"assert words[0] != {word!r}"))
    said = command(GRABUGE, "check", "python3 bot.py", cwd=tmp_path, status=1).stdout
    assert "AssertionError" in said and "It crashed" in said and "flush" not in said
