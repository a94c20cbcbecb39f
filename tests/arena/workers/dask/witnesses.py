"""A league of two bots that note what they see, and can be made to hang: see witness.py."""

import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from tests.league_folder import PYTHON


class Witnesses:
    """Writes a league of the bots "first" and "last", and reads their notes."""

    def __init__(self, league, first=None, **settings):
        self.notes = league.path.with_name(f"{league.path.name}-notes")
        self.notes.mkdir()
        (league.path / "bots").mkdir()
        shutil.copy(Path(__file__).with_name("witness.py"), league.path / "bots")
        command = [*PYTHON, "witness.py", str(self.notes)]
        self.entries = [
            {"name": "first", "cwd": "bots", "command": [*command, "0"], **(first or {})},
            {"name": "last", "cwd": "bots", "command": [*command, "-1"]},
        ]
        league.write(self.entries, **{"deals": 10, "rules": {"turn_limit": 12}, **settings})

    def seeds_by_process(self):
        return [file.read_text().split() for file in self.notes.iterdir() if file.name.isdigit()]

    def hold(self, game=1):
        """Have each process hang in this game of its life, counted from 1."""
        self._hold = self.notes / f"hold-{game}"
        self._hold.touch()

    def let_go(self):
        self._hold.unlink()

    def held(self):
        return len(list(self.notes.glob("*.held")))

    def living(self):
        living = []
        for file in self.notes.glob("[0-9]*"):
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(int(file.stem)).status() != psutil.STATUS_ZOMBIE:
                    living.append(file.stem)
        return living
