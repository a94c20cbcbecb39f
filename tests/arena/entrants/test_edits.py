"""Edits that must be noticed, and other changes to a folder that must not."""

import logging
import os
import shutil
import sys
from typing import NamedTuple

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_arena.entrants import files, scan
from grabuge_arena.modes.round_robin import RoundRobin
from grabuge_arena.run.plan import preview
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol import GrabugeError
from tests.league_folder import PLAIN, PYTHON
from tests.tools import needs

OTHER = {"name": "other", "command": ["sh", "-c", "echo grabugeok; cat > /dev/null"], "watch": []}


class Project(NamedTuple):
    """A bot that only shakes hands, laid out as people do in its language."""

    keys: dict
    sources: dict
    programs: tuple = ()


def c_files(suffix):
    main = '#include <stdio.h>\n#include "lib/word.h"\nint main() { puts(WORD); fflush(stdout);'
    return {
        f"main.{suffix}": f"{main} while (getchar() != EOF); }}\n",
        "lib/word.h": '#define WORD "grabugeok"\n',
    }


PROJECTS = {
    "python": Project(
        {"command": [sys.executable, "-E", "-S", "-m", "pack"]},
        {
            "pack/__main__.py": "import sys, pack.word\nsys.stdin.read()\n",
            "pack/word.py": "print('grabugeok', flush=True)\n",
        },
    ),
    "javascript": Project(
        {"command": "npm start --silent --offline --no-update-notifier"},
        {
            "package.json": '{"scripts": {"start": "node src/main.js"}}\n',
            "src/main.js": "console.log(require('./word')); process.stdin.resume()\n",
            "src/word.js": "module.exports = 'grabugeok'\n",
        },
        ("node", "npm"),
    ),
    "c": Project(
        {"command": "./bot", "build": "make"},
        {"Makefile": "bot: main.o\n\tcc main.o -o bot\nmain.o: lib/word.h\n", **c_files("c")},
        ("make", "cc"),
    ),
    "cpp": Project(
        {"command": "sh -c 'exec out/bot'", "build": "sh -c 'mkdir -p out; c++ *.cpp -o out/bot'"},
        c_files("cpp"),
        ("c++",),
    ),
    "rust": Project(
        {"command": "cargo run --quiet --offline"},
        {
            "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/main.rs": "mod word; fn main() { word::say();"
            " std::io::stdin().lines().count(); }\n",
            "src/word.rs": 'pub fn say() { println!("grabugeok"); }\n',
        },
        ("cargo",),
    ),
    "go": Project(
        {"command": "go run ."},
        {
            "go.mod": "module bot\n",
            "main.go": 'package main\nimport "os"\nfunc main() { os.Stdout.WriteString(word)\n'
            "os.Stdin.Read(make([]byte, 99)); os.Stdin.Read(make([]byte, 99)) }\n",
            "word.go": 'package main\nconst word = "grabugeok\\n"\n',
        },
        ("go",),
    ),
    "java": Project(
        {"command": "java -Xshare:auto -XX:TieredStopAtLevel=1 Bot", "build": "javac Bot.java"},
        {
            "Bot.java": "class Bot { public static void main(String[] x) throws Exception {"
            " Word.say(); System.in.readAllBytes(); } }\n",
            "Word.java": 'class Word { static void say() { System.out.println("grabugeok"); } }\n',
        },
        ("javac",),
    ),
    "sh": Project(
        {"command": "./run"},
        {
            "run": "#!/bin/sh\nexec sh lib/bot.sh\n",
            "lib/bot.sh": "echo grabugeok; cat >/dev/null\n",
        },
    ),
}
NO_EDITS = [
    *(".git/index", ".gitignore", ".idea/workspace.xml", ".mypy_cache/x.json", ".DS_Store"),
    *("notes~", "#notes#", ".notes.swp", "notes.bak", "notes.orig", "README.md", "debug.log"),
    *("__pycache__/x.pyc", "node_modules/x/index.js", "target/debug/x.txt", "env/pyvenv.cfg"),
    *("env/lib/x.py", "kept/results.sqlite", "kept/lock", "league.yaml", "game.html"),
]


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


class Mine:
    """The bot "mine" of a league, and what the arena makes of it."""

    def __init__(self, folder, caplog):
        self.folder, self._caplog = folder, caplog
        caplog.set_level(logging.INFO)

    def set(self, *others, **keys):
        bots = [{"name": "mine", **keys}, *(others or [OTHER])]
        settings = {"players": 2, "deals": 1, "rules": {"turn_limit": 2}, "startup": 120}
        self.league = League.from_dict({**settings, "concurrency": 1, "bots": bots}, self.folder)

    def run(self, play=False, **keywords):
        """Its version, and what was said. Without `play` it is only built and tried."""
        self._caplog.clear()
        with Arena(self.league, **keywords) as arena:
            self.played = len(list(arena.play())) if play else 0
        self.said = self._caplog.text
        return Results.open(self.league).histories["mine"].current

    def foretold(self):
        folder = ResultsFolder.of(self.league, None)
        return " ".join(preview(self.league, RoundRobin(self.league), folder)[1])


@pytest.fixture
def mine(tmp_path, caplog):
    return Mine(tmp_path, caplog)


@pytest.mark.parametrize(
    "project",
    [pytest.param(x, id=name, marks=needs(*x.programs)) for name, x in PROJECTS.items()],
)
def test_a_folder_of_its_own_is_its_sources_and_data(mine, project):
    home = mine.folder / "mine"
    sources = {**project.sources, "data/weights.bin": "1", ".env": "A=1\n"}
    write(home, sources)
    mine.set(cwd="mine", **project.keys)
    assert mine.run() == 1

    write(home, {**dict.fromkeys(NO_EDITS, "x"), "saved.txt": "grabuge-record 1\n", **sources})
    assert mine.run() == 1, mine.said
    assert "WARNING" not in mine.said

    for name, text in sources.items():
        write(home, {name: f"{text}\n"})
        assert f"has changed (file {name})" in mine.foretold()
        (home / name).unlink()
        assert project.keys.get("build") or f"file {name}" in mine.foretold()
        write(home, {name: text})
    write(home, {"data/more.bin": ""})
    assert "has changed (file data/more.bin)" in mine.foretold()
    (home / "data/more.bin").unlink()
    assert mine.foretold() == ""

    last = list(project.sources)[-1]
    write(home, {last: sources[last].replace("grabugeok", "grabugeok 1")})
    assert mine.run() == 2
    assert f"has changed (file {last})" in mine.said


def python_bot(folder, *lines, name="bot.py"):
    write(folder, {name: "\n".join([*lines, PLAIN.read_text()])})
    return [sys.executable, "-E", "-S", "-B", name]


def test_nothing_in_an_environment_or_a_build_tree_is_read(mine, monkeypatch):
    home = mine.folder / "mine"
    write(home, dict.fromkeys(["env/pyvenv.cfg", "env/lib/a.py", "target/release/deps/a"], ""))
    mine.set(cwd="mine", command=python_bot(home))
    listed, scandir = [], os.scandir
    monkeypatch.setattr(files.os, "scandir", lambda path: listed.append(path) or scandir(path))
    mine.run()
    assert {os.path.relpath(x, home) for x in listed if str(home) in str(x)} == {".", "env"}


@pytest.mark.parametrize(
    "keys",
    [
        {"options": {"Depth": 2}, "env": {"NET": "net.bin"}},
        {"command": [*PYTHON, "bot.py", "--net=net.bin"]},
        {"command": ["sh", "-c", f"exec {sys.executable} -S bot.py net.bin"]},
        {"command": [*PYTHON, "bot.py", "lib:net.bin"]},
        {"build": "cat net.bin"},
        {"watch": ["*.bin"]},
    ],
)
def test_a_file_that_a_key_names_counts_in_the_leagues_folder_too(mine, keys):
    write(mine.folder, {"net.bin": "1"})
    mine.set(**{"command": python_bot(mine.folder), **keys})
    mine.run()
    write(mine.folder, {"net.bin": "2"})
    assert mine.run() == 2
    assert "has changed (file net.bin)" in mine.said


def test_so_does_a_file_that_an_option_names(mine):
    command = python_bot(mine.folder, "print('option name Net type string default none')")
    write(mine.folder, {"net.bin": "1"})
    mine.set(command=command, options={"Net": "net.bin"})
    mine.run()
    write(mine.folder, {"net.bin": "2"})
    assert mine.run() == 2


def test_a_pattern_that_matches_nothing_is_named(mine):
    mine.set(command=python_bot(mine.folder), watch=["*.py", "*.pyy"])
    mine.run()
    assert 'watch "*.pyy" matches no file' in mine.said
    assert '"*.py" matches' not in mine.said


def test_a_script_in_a_folder_of_its_own_is_that_folder(mine):
    write(mine.folder, {"mine/strategy.py": "", "notes.txt": ""})
    mine.set(command=python_bot(mine.folder, "import strategy", name="mine/bot.py"))
    mine.run()
    write(mine.folder, {"mine/strategy.py": "# edited"})
    assert mine.run() == 2


@pytest.mark.parametrize("cause", ["shared with the league", "too large"])
def test_where_we_cannot_tell_the_file_is_named_until_that_is_settled(mine, monkeypatch, cause):
    home = mine.folder / ("mine" if cause == "too large" else ".")
    monkeypatch.setattr(scan, "MAX_FOLDER_FILES", 1)
    write(home, {"strategy.py": ""})
    keys = {"command": python_bot(home, "import strategy"), "cwd": home}
    mine.set(**keys)
    mine.run()
    write(home, {"standings.csv": "a new file that no bot mentions"})
    assert mine.run() == 1 and "WARNING" not in mine.said
    write(home, {"strategy.py": "# edited"})
    for _ in range(2):
        assert mine.run() == 1
        assert "strategy.py is not as it was" in mine.said and '"watch"' in mine.said
    assert "strategy.py is not as it was" in mine.foretold()
    assert "mine may have changed" in Results.open(mine.league).standings().notes[-1]
    mine.set(**keys, watch="bot.py")
    assert mine.foretold() == ""
    mine.set(**keys, watch="*.py")
    assert "has changed (file strategy.py)" in mine.foretold()
    mine.set(**keys)
    assert mine.run(replace="mine") == 2
    assert mine.run() == 2 and "WARNING" not in mine.said


def test_watching_more_of_the_same_files_plays_nothing_anew(mine):
    write(mine.folder, {"strategy.py": ""})
    command = python_bot(mine.folder, "import strategy")
    mine.set(command=command)
    mine.run()
    mine.set(command=command, watch="*.py")
    assert mine.run() == 1


@pytest.mark.parametrize("imports", [False, True])
def test_another_bots_file_casts_doubt_only_on_a_bot_that_imports_it(mine, imports):
    other = {"name": "other", "command": python_bot(mine.folder, name="rival.py")}
    mine.set(other, command=python_bot(mine.folder, "if False: import rival" * imports))
    mine.run()
    python_bot(mine.folder, "# edited", name="rival.py")
    assert mine.run() == 1
    assert '"other" has changed' in mine.said
    assert ('"mine" may have changed' in mine.said) == imports


STAMPED = "sh -c 'cat *.txt > {0}; echo \\# $$ >> {0}'"  # Each build writes other bytes.


@pytest.mark.parametrize("cwd", ["mine", "."])
def test_a_build_that_never_writes_the_same_bytes_replays_only_after_an_edit(mine, cwd):
    home = mine.folder / cwd
    python_bot(home, name="main.txt")
    mine.set(cwd=cwd, command=[*PYTHON, "bot.pyz"], build=STAMPED.format("bot.pyz"))
    mine.run()
    assert mine.run() == 1
    assert "bot.pyz is not as it was" in mine.said
    python_bot(home, "# edited", name="main.txt")
    assert mine.run() == 2
    assert "file main.txt" in mine.said


def test_a_source_that_the_build_makes_is_no_edit(mine):
    home = mine.folder / "mine"
    write(home, {"a.txt": ""})
    mine.set(cwd="mine", command=python_bot(home), build=STAMPED.format("version.py"))
    mine.run()
    write(home, {"version.py": "# built by hand"})
    assert mine.run() == 1 and "WARNING" not in mine.said


def test_a_source_that_the_build_fetches_is_an_edit(mine):
    home = mine.folder / "mine"
    for folder in home, mine.folder / ".upstream":
        command = python_bot(folder)
    mine.set(cwd="mine", command=command, build="sh -c 'cp ../.upstream/* .'")
    mine.run()
    python_bot(mine.folder / ".upstream", "# edited")
    assert mine.run() == 2


@pytest.mark.parametrize(
    ("command", "output"), [("built.py", "built.py"), ("-c 'import built'", "built.py")]
)
def test_two_builds_of_one_file_are_refused_and_one_build_for_two_bots_is_not(
    mine, command, output
):
    python_bot(mine.folder, name="old.py"), python_bot(mine.folder, "# new", name="new.py")
    keys = {"command": f"{sys.executable} -S {command}", "build": f"cp old.py {output}"}
    mine.set({"name": "other", **keys, "build": f"cp new.py {output}"}, **keys)
    with pytest.raises(GrabugeError, match=rf'"other" replaces .*/{output}, which "mine" runs'):
        mine.run()
    keys["build"] = f"sh -c 'cp old.py {output}; echo \\# $$ >> {output}'"
    mine.set({"name": "other", **keys}, **keys)
    assert mine.run() == 1


WRITES = """\
import sys
class Input:
    def __iter__(self, lines=sys.stdin):
        for line in lines:
            if line.startswith({word!r}):
                open({file!r}, "a").write("# " + line)
            yield line
sys.stdin = Input()"""


@pytest.mark.parametrize("word", ["grabuge", "gameover", "quit"])
@pytest.mark.parametrize("cwd", ["mine", "."])
def test_what_the_bot_writes_is_no_edit(mine, cwd, word):
    command = python_bot(mine.folder / cwd, WRITES.format(word=word, file="memory.json"))
    mine.set("greedy", cwd=cwd, command=[*command, "memory.json"])
    mine.run(play=True)
    assert (mine.folder / cwd / "memory.json").exists()
    assert mine.run(play=True) == 1
    assert mine.played == 0 and "WARNING" not in mine.said


def test_data_that_changes_during_a_run_is_named_and_so_is_a_later_edit_to_it(mine):
    home = mine.folder / "mine"
    write(home, {"net.bin": ""})
    command = python_bot(home, WRITES.format(word="gameover", file="net.bin"))
    mine.set("greedy", cwd="mine", command=command)
    mine.run(play=True)
    assert "net.bin changed while it played" in mine.said
    assert mine.run() == 1 and "WARNING" not in mine.said
    write(home, {"net.bin": "retrained"})
    mine.run()
    assert "net.bin is not as it was" in mine.said


def test_a_source_that_is_edited_during_a_run_is_an_edit(mine):
    home = mine.folder / "mine"
    write(home, {"strategy.py": ""})
    command = python_bot(home, "import strategy", WRITES.format(word="newgame", file="strategy.py"))
    mine.set("greedy", cwd="mine", command=command)
    mine.run(play=True)
    assert "strategy.py has changed since this run began" in mine.said
    assert "file strategy.py changed during the run" in mine.said
    assert mine.run() == 2


def test_a_league_that_moves_is_unchanged(mine, tmp_path_factory):
    write(mine.folder, {"net.bin": "", "mine/strategy.py": ""})
    keys = {"cwd": "mine", "command": [*python_bot(mine.folder / "mine"), "../net.bin"]}
    mine.set(**keys)
    mine.run()
    mine.folder = shutil.move(mine.folder, tmp_path_factory.mktemp("moved") / "league")
    mine.set(**keys)
    assert mine.run() == 1 and "WARNING" not in mine.said


def test_nothing_outside_an_entrys_folder_is_read_for_it(tmp_path):
    home = tmp_path / "entries/one"
    write(tmp_path, {"secret/key.py": ""})
    write(home, {"bot.yaml": f"command: {[*python_bot(home), '../../secret/key.py']}"})
    (home / "link.py").symlink_to(tmp_path / "secret/key.py")
    (home / "folder").symlink_to(tmp_path / "secret")
    league = League.from_dict({"bots": [OTHER], "bots_from": "entries/*/bot.yaml"}, tmp_path)
    with Arena(league):
        known = Results.open(league).histories["one"].fingerprint
    assert [*known.files, *known.nearby] == ["bot.py"]


def test_an_edit_between_a_bots_build_and_its_start_is_not_played_with_the_old_program(mine):
    python_bot(mine.folder / "mine", name="main.py")
    write(mine.folder, {"later/x": ""})
    later = {**OTHER, "cwd": "later", "build": "sh -c 'sleep 0.05; echo >> ../mine/main.py'"}
    mine.set(later, cwd="mine", command=[*PYTHON, "bot.pyz"], build="cp main.py bot.pyz")
    with pytest.raises(GrabugeError, match=r"main\.py changed just after its build"):
        mine.run()
