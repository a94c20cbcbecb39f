"""Bots laid out as people do, and a league in which one of them is watched."""

import logging
import sys
from typing import NamedTuple

from grabuge_arena import Arena, League, Results
from grabuge_arena.modes.round_robin import RoundRobin
from grabuge_arena.run.plan import preview
from grabuge_arena.store.folder import ResultsFolder
from tests.league_folder import PLAIN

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


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def python_bot(folder, *lines, name="bot.py"):
    write(folder, {name: "\n".join([*lines, PLAIN.read_text()])})
    return [sys.executable, "-E", "-S", name]


def files_of(folder):
    """The date and the content of each file below a folder."""
    return {
        str(path.relative_to(folder)): (path.stat().st_mtime_ns, path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }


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

    @property
    def results(self):
        return ResultsFolder.of(self.league, None)

    @property
    def snapshot(self):
        """Of its current version."""
        return self.results.copies.load(
            Results.open(self.league).histories["mine"].version.snapshot
        )

    @property
    def copy(self):
        """The folder in which it runs."""
        return self.results.working_copies / "mine" / self.snapshot.place

    def foretold(self):
        return " ".join(preview(self.league, RoundRobin(self.league), self.results).warnings)
