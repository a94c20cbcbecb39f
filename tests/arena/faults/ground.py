"""A folder in which a test runs the installed commands, and finds every process that they start."""

import contextlib
import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPTED = Path(__file__).parents[2] / "fakes" / "scripted.py"
ARENA = str(Path(sys.executable).with_name("grabuge-arena"))
GRABUGE = str(Path(sys.executable).with_name("grabuge"))

PATIENCE = 60  # seconds to wait for something that is bound to happen
# The promise is 2 s. A busy machine gets more, and still far less than any clock in these tests.
PROMPTLY = 6
FOR_EVER = "200+0"
_MARK = "GRABUGE_TEST_GROUND"
_QUICK = {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": ""}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def fake(*script):
    """The command of a bot that follows this script: see tests/fakes/scripted.py."""
    return [sys.executable, "-I", "-S", str(SCRIPTED), *script]


def under(limit):
    """What goes before a command to run it under this `ulimit`."""
    return ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh"]


def until(condition, seconds=PATIENCE):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"it didn't happen in {seconds} s"
        time.sleep(0.02)
    return value


def _default_signals():
    """A test run in the background, or under nohup, would pass on ignored signals."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class Ground:
    def __init__(self, path):
        self.path = path
        self.file = path / "league.yaml"
        self.results = path / "league.results"
        self.database = self.results / "results.sqlite"
        self._started = []

    def league(self, bots, **settings):
        """Write a short two-player league. A bot is its command, or a mapping of its keys."""
        entries = [
            {"name": name, **(bot if isinstance(bot, dict) else {"command": bot})}
            for name, bot in bots.items()
        ]
        usual = {"players": 2, "deals": 2, "seed": 1, "concurrency": 1, "time": FOR_EVER}
        usual |= {"startup": PATIENCE, "rules": {"magazine": 2}}
        text = json.dumps({**usual, **settings, "bots": entries}, ensure_ascii=False)
        self.file.write_text(text, encoding="utf-8")

    def start(self, *command, **options):
        """Start a command in a process group of its own, as a shell would."""
        streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            env={**os.environ, **_QUICK, _MARK: str(self.path)},
            encoding="utf-8",
            process_group=0,
            preexec_fn=_default_signals,
            **{"cwd": self.path, **streams, **options},
        )
        self._started.append(process)
        return process

    def finish(self, process, seconds=2 * PATIENCE):
        """Wait for a command. Whatever happened to it, nobody sees a traceback."""
        out, err = process.communicate(timeout=seconds)
        assert "Traceback" not in (err or ""), err
        return Outcome(process.returncode, out, err)

    def start_run(self, *flags, before=(), **options):
        """Start `run`, behind the command `before`."""
        return self.start(*before, ARENA, "run", self.file, "--json", *flags, **options)

    def run(self, *flags, status=0, **options):
        outcome = self.finish(self.start_run(*flags, **options))
        assert outcome.status == status, outcome.err
        return outcome

    def arena(self, command, *flags, status=0, before=(), **options):
        outcome = self.finish(self.start(*before, ARENA, command, self.file, *flags, **options))
        assert outcome.status == status, outcome.err
        return outcome

    def export(self, *flags, **options):
        return list(map(json.loads, self.arena("export", *flags, **options).out.splitlines()))

    def start_game(self, bot, *flags, other=None, before=()):
        """Start one game with `bot` in seat 0. Later flags override the usual ones."""
        usual = ["--seed", 1, "--magazine", 3, "--time", FOR_EVER, "--startup", PATIENCE, "--json"]
        bots = map(shlex.join, (bot, other or fake()))
        return self.start(*before, GRABUGE, "game", *bots, *usual, *flags)

    def game(self, bot, *flags, other=None):
        """A game's summary, and what the command said of it."""
        outcome = self.finish(self.start_game(bot, *flags, other=other))
        assert outcome.status in (0, 1), outcome.err
        return json.loads(outcome.out), outcome.err

    def await_file(self, name):
        until((self.path / name).exists)

    def query(self, sql, database=None):
        uri = f"{(database or self.database).as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
            return connection.execute(sql).fetchone()[0]

    def stored(self):
        """How many games are in the store, which may not be there yet."""
        try:
            return self.query("SELECT count(*) FROM games")
        except sqlite3.OperationalError:
            return 0

    def log(self, bot):
        return (self.results / "logs" / f"{bot}.log").read_text()

    def processes(self, ending=None):
        """The living processes that came from this ground, or those with such an argument."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                ours = process.environ().get(_MARK) == str(self.path)
                if ours and (not ending or any(x.endswith(ending) for x in process.cmdline())):
                    found.append(process)
        return found

    def await_no_process(self):
        until(lambda: not self.processes(), PROMPTLY)

    def clear(self):
        """End whatever a test has left."""
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for process in self._started:
            with process:
                process.kill()
