"""A folder with a league in it, driven through the installed commands."""

import json
import shutil
import sqlite3
import sys
import zlib
from contextlib import closing
from pathlib import Path

from tests.programs import command

PLAIN = Path(__file__).parents[1] / "fakes" / "plain.py"
PYTHON = [sys.executable, "-I", "-S"]


class Club:
    def __init__(self, folder):
        self.folder = folder
        self.settings = {"seed": 5, "deals": 2, "concurrency": 1, "rules": {"magazine": 3}}

    def bot(self, name, **keys):
        """An entry with a script of its own."""
        shutil.copy(PLAIN, self.folder / f"{name}.py")
        return {"name": name, "command": [*PYTHON, f"{name}.py"], **keys}

    def edit(self, path):
        with open(self.folder / path, "a") as file:
            file.write("# edited\n")

    def set(self, **settings):
        self.settings |= settings
        (self.folder / "club.yaml").write_text(json.dumps(self.settings))

    def arena(self, verb, *flags, status=0):
        return command("grabuge-arena", verb, "club.yaml", *flags, cwd=self.folder, status=status)

    def export(self, *flags):
        return [json.loads(line) for line in self.arena("export", *flags).stdout.splitlines()]

    def standings(self, *flags):
        return json.loads(self.arena("standings", "--json", *flags).stdout)

    def stored(self, results="club.results"):
        """How many games the file holds, whether or not they count."""
        with closing(sqlite3.connect(self.folder / results / "results.sqlite")) as connection:
            return connection.execute("SELECT count(*) FROM games").fetchone()[0]

    def records(self, results="club.results"):
        """The text of every stored game."""
        with closing(sqlite3.connect(self.folder / results / "results.sqlite")) as connection:
            rows = connection.execute("SELECT text FROM records").fetchall()
        return [zlib.decompress(text).decode() for (text,) in rows]
