"""Real Dask processes, all on 127.0.0.1, and small leagues to play on them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grabuge_arena.config import load_league
from grabuge_arena.results import open_results
from grabuge_arena.store.folder import ResultsFolder

# Dask looks up a route to a public address when it has to guess its host.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


def environment(extra):
    """Ours, without the settings that would steer Dask or its workers."""
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("DASK_", "GRABUGE_"))}
    return {**ours, **{name: str(value) for name, value in extra.items()}}


class Started:
    """Processes that a test has started, with their output in files, and ends by their ids."""

    def __init__(self, folder):
        self.folder = folder
        self._processes = []

    def start(self, arguments, env, cwd=None):
        stem = self.folder / f"process{len(self._processes)}"
        out, err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with open(out, "w") as stdout, open(err, "w") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-P", *map(str, arguments)],
                env=environment(env),
                cwd=cwd or self.folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        process.printed, process.said = out.read_text, err.read_text
        self._processes.append(process)
        return process

    def arena(self, *arguments, env=None):
        program = "from grabuge_cli.arena import main; main()"
        return self.start(["-c", program, *arguments], env or {})

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()


def ended(arena, status):
    """What the arena said, once it has exited with this status and without noise."""
    assert arena.wait(120) == status, arena.said()
    for noise in ("Traceback", "distributed.", "tornado", "asyncio", "Warning: coroutine"):
        assert noise not in arena.said()
    return arena.said()


class Cluster(Started):
    """A scheduler, and the workers that are added to it."""

    def __init__(self, folder, protocol="tcp", env=None):
        super().__init__(folder)
        self._env = {"DASK_TEMPORARY_DIRECTORY": folder, "TMPDIR": folder, **(env or {})}
        file = folder / "scheduler.json"
        self._flags = [*LOOPBACK, "--protocol", protocol]
        flags = [*self._flags, "--port", 0, "--scheduler-file", file]
        self.scheduler = self.start(["-m", "distributed.cli.dask_scheduler", *flags], self._env)
        try:
            until(lambda: file.exists() and file.read_text().endswith("}"))
        except BaseException:
            self.close()
            raise
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, *environments, threads=1):
        flags = [*self._flags, "--no-nanny", "--nthreads", threads]
        command = ["-m", "distributed.cli.dask_worker", self.address, *flags]
        workers = [self.start(command, {**self._env, **env}) for env in environments]
        for worker in workers:
            until(lambda worker=worker: "Registered to" in worker.said())
        return workers


class League:
    """Two witnesses, "first" and "last", in a folder of their own."""

    def __init__(self, folder, deals=10, seed=1, first=None, **settings):
        self.folder, self.notes = folder, folder.with_name(f"{folder.name}-notes")
        self.file = folder / "league.yaml"
        self.notes.mkdir()
        (folder / "bots").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("witness.py"), folder / "bots")
        command = [sys.executable, "-I", "-S", "witness.py", str(self.notes)]
        bots = [
            {"name": "first", "cwd": "bots", "command": [*command, "0"], **(first or {})},
            {"name": "last", "cwd": "bots", "command": [*command, "-1"]},
        ]
        terms = {"players": 2, "time": "600+1", "startup": 60, "rules": {"turn_limit": 12}}
        league = {"deals": deals, "seed": seed, "bots": bots, **terms, **settings}
        self.file.write_text(json.dumps(league))

    def results(self, out=None):
        league = load_league(self.file)
        return open_results(league, ResultsFolder.of(league, out))

    def games(self):
        with self.results() as results:
            return list(results.games())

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

    def living_bots(self):
        living = []
        for file in self.notes.glob("[0-9]*"):
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(int(file.stem)).status() != psutil.STATUS_ZOMBIE:
                    living.append(file.stem)
        return living
