import shutil
import sys
from dataclasses import replace

import pytest

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.versions.fingerprint import changes, edited_file, fingerprint, watched_files
from grabuge_bots.builtin import BUILTINS


@pytest.fixture
def spec(tmp_path):
    home = tmp_path / "home"
    for name in ("bot.py", "weights", "lib/a.py", "lib/__pycache__/a.pyc", "league.yaml"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(name)
    return BotSpec("mine", command=(sys.executable, "bot.py", "--net=weights"), cwd=home)


def test_the_default_is_the_files_that_the_command_names(spec):
    assert watched_files(spec) == ["bot.py", "weights"]


@pytest.mark.parametrize("name", ["./python3.12", "./node", "./renamed"])
def test_an_interpreter_is_never_watched_even_in_the_bots_folder(spec, name):
    if name == "./renamed":
        (spec.cwd / name).symlink_to(sys.executable)
    else:
        (spec.cwd / name).write_text("")
    assert watched_files(replace(spec, command=(name, "bot.py"))) == ["bot.py"]


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"command": (sys.executable, "bot.py", "--net=weights", "-v")}, "command"),
        ({"env": {"A": "1"}}, "environment"),
        ({"options": {"Depth": "2"}}, "options"),
        ({"name": "other", "memory": 64}, ""),
    ],
)
def test_a_change_is_named(spec, change, part):
    assert changes(fingerprint(spec), fingerprint(replace(spec, **change))) == part


def test_content_counts_and_dates_and_places_do_not(spec, tmp_path):
    before = fingerprint(spec)
    moved = replace(spec, cwd=shutil.copytree(spec.cwd, tmp_path / "moved"))
    (moved.cwd / "bot.py").touch()
    assert fingerprint(moved) == before
    (moved.cwd / "weights").write_text("WEIGHTS")
    assert changes(before, fingerprint(moved)) == "file weights"


@pytest.mark.parametrize("glob", ["*", "**", "."])
def test_a_wide_glob_leaves_out_caches_and_the_league(spec, glob):
    files = watched_files(replace(spec, watch=(glob,)), [spec.cwd / "league.yaml"])
    assert sorted(files) == ["bot.py", "lib/a.py", "weights"]


def test_nothing_outside_an_entrys_folder_is_read_for_it(spec, tmp_path):
    (tmp_path / "secret").write_text("")
    (spec.cwd / "link").symlink_to(tmp_path / "secret")
    spec = replace(spec, watch=("li?k",))
    assert watched_files(spec) == ["link"]
    assert watched_files(replace(spec, confined=True)) == []


def test_a_builtin_changes_with_its_revision(monkeypatch):
    book = BotSpec("book", builtin="book")
    before = fingerprint(book)
    monkeypatch.setitem(BUILTINS, "book", BUILTINS["book"]._replace(revision=99))
    assert changes(before, fingerprint(book)) == "built-in play"


def test_an_edit_during_a_run_shows_unless_it_may_be_the_bots_own_output(spec):
    known = fingerprint(spec)
    (spec.cwd / "weights").write_text("more")
    assert edited_file(spec, known) is None
    (spec.cwd / "bot.py").write_text("more")
    assert edited_file(spec, known) == "bot.py"
