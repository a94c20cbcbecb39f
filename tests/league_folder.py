"""A league's folder, in which a test runs the commands and finds every process that they start."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib
from pathlib import Path

import psutil

PLAIN = Path(__file__).parent / "fakes" / "plain.py"
SCRIPTED = PLAIN.with_name("scripted.py")
PYTHON = [sys.executable, "-I", "-S"]
ARENA = str(Path(sys.executable).with_name("grabuge-arena"))
GRABUGE = str(Path(sys.executable).with_name("grabuge"))

PATIENCE = 60  # seconds to wait for something that is bound to happen
PROMPTLY = 3  # seconds in which to stop: the promise is 2, and other tests run meanwhile
FOR_EVER = "200+0"
_OF_THE_RUN = ("versions", "clocks", "cpus")
_MARK = "GRABUGE_TEST_FOLDER"
_QUICK = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": ""}


def fake(*script):
    """The command of a bot that follows this script: see tests/fakes/scripted.py."""
    return [*PYTHON, str(SCRIPTED), *script]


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


class LeagueFolder:
    """Tests get one from the fixture `league`."""

    def __init__(self, path):
        path.mkdir(exist_ok=True)
        self.path = path
        self.file = path / "league.yaml"
        self.results = path / "league.results"
        self.database = self.results / "results.sqlite"
        self._settings = {}
        self._started = []

    def write(self, bots, **settings):
        """Write the league file: short two-player games on a long clock, unless `settings` differ.

        `bots` is the file's own list, or maps each name to a command or to an entry's other keys.
        """
        if isinstance(bots, dict):
            bots = [
                {"name": name, **(bot if isinstance(bot, dict) else {"command": bot})}
                for name, bot in bots.items()
            ]
        self._settings = {"players": 2, "deals": 2, "seed": 1, "concurrency": 1, "time": FOR_EVER}
        self._settings |= {"startup": PATIENCE, "rules": {"magazine": 2}, "sandbox": False}
        self._settings |= {"seed": 2**64} if "bots_from" in settings else {}
        self.update(**settings, bots=bots)

    def update(self, **settings):
        """Change these keys of the league file, and keep the others."""
        self._settings |= settings
        self.file.write_text(json.dumps(self._settings, ensure_ascii=False), encoding="utf-8")

    def bot(self, name, **keys):
        """An entry for a copy of tests/fakes/plain.py, which is put here as NAME.py."""
        shutil.copy(PLAIN, self.path / f"{name}.py")
        return {"name": name, "command": [*PYTHON, f"{name}.py"], **keys}

    def edit(self, path):
        """Add a comment to a file."""
        with open(self.path / path, "a") as file:
            file.write("# edited\n")

    def start(self, *command, **options):
        """Start a command in a process group of its own, as a shell would."""
        streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            env={**os.environ, **_QUICK, _MARK: str(self.path)},
            encoding="utf-8",
            process_group=0,
            **{"cwd": self.path, **streams, **options},
        )
        self._started.append(process)
        return process

    def finish(self, process, seconds=2 * PATIENCE):
        """Wait for a command. Whatever happened to it, nobody sees a traceback."""
        out, err = process.communicate(timeout=seconds)
        assert "Traceback" not in (err or ""), err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def start_run(self, *flags, before=(), **options):
        """Start `run`, behind the command `before`."""
        return self.start(*before, ARENA, "run", self.file, "--json", *flags, **options)

    def run(self, *flags, status=0, **options):
        """Run `grabuge-arena run --json`, which must exit with `status`."""
        outcome = self.finish(self.start_run(*flags, **options))
        assert outcome.returncode == status, outcome.stderr
        return outcome

    def arena(self, command, *flags, status=0, before=(), **options):
        """Run a `grabuge-arena` command on the league file. It must exit with `status`."""
        outcome = self.finish(self.start(*before, ARENA, command, self.file, *flags, **options))
        assert outcome.returncode == status, outcome.stderr
        return outcome

    def export(self, *flags, **options):
        """What each game came to, without the versions and times, which differ between runs."""
        games = map(json.loads, self.arena("export", *flags, **options).stdout.splitlines())
        return [{x: game[x] for x in game if x not in _OF_THE_RUN} for game in games]

    def standings(self, *flags):
        return json.loads(self.arena("standings", "--json", *flags).stdout)

    def start_game(self, bot, *flags, other=None, before=()):
        """Start one game with `bot` in seat 0. These flags take the place of the usual ones."""
        values = {"--seed": 1, "--magazine": 3, "--time": FOR_EVER, "--startup": PATIENCE}
        usual = ["--json", *(f"{flag}={x}" for flag, x in values.items() if flag not in flags)]
        bots = map(shlex.join, (bot, other or fake()))
        return self.start(*before, GRABUGE, "game", *bots, *usual, *flags)

    def game(self, bot, *flags, other=None):
        """A game's summary, and what the command said of it."""
        outcome = self.finish(self.start_game(bot, *flags, other=other))
        assert outcome.returncode in (0, 1), outcome.stderr
        return json.loads(outcome.stdout), outcome.stderr

    def await_file(self, name):
        until((self.path / name).exists)

    def rows(self, sql, out="league.results"):
        """The answer to a query on the store in the folder `out`."""
        uri = f"{(self.path / out / 'results.sqlite').as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
            return connection.execute(sql).fetchall()

    def query(self, sql, out="league.results"):
        """The one value that a query gives."""
        return self.rows(sql, out)[0][0]

    def stored(self, out="league.results"):
        """How many games are in the store, counted or not. It may not be there yet."""
        try:
            return self.query("SELECT count(*) FROM games", out)
        except sqlite3.OperationalError:
            return 0

    def records(self, out="league.results"):
        """The text of every stored game."""
        rows = self.rows("SELECT text FROM records", out)
        return [zlib.decompress(text).decode() for (text,) in rows]

    def working_copy(self, bot):
        """The folder in which a bot runs."""
        (folder,) = (self.results / "working-copies" / bot).iterdir()
        return folder

    def log(self, bot):
        return (self.results / "logs" / f"{bot}.log").read_text()

    def logged(self, bot):
        """The distinct lines of a bot's log, without the marks of its games."""
        return {line for line in self.log(bot).splitlines() if not line.startswith("--- game ")}

    def processes(self, ending=None):
        """The living processes that were started from here, or those with such an argument."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                ours = process.environ().get(_MARK) == str(self.path)
                if ours and (not ending or any(x.endswith(ending) for x in process.cmdline())):
                    found.append(process)
        return found

    def await_no_process(self):
        until(lambda: not self.processes())

    def kill_processes(self):
        """End whatever a test has left."""
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for process in self._started:
            with process:
                process.kill()
