"""Real Dask processes, all on 127.0.0.1, and arenas whose output can be read as they run."""

import json
import os
import subprocess
import sys

import distributed

from tests.league_folder import until

# Dask looks up a route to a public address when it has to guess its host.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}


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
        self._env["XDG_CACHE_HOME"] = folder / "cache"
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

    def client(self):
        return distributed.Client(self.address, set_as_default=False)

    def add_workers(self, *environments, threads=1, nanny=False):
        flags = [*self._flags, "--nanny" if nanny else "--no-nanny", "--nthreads", threads]
        command = ["-m", "distributed.cli.dask_worker", self.address, *flags]
        workers = [self.start(command, {**self._env, **env}) for env in environments]
        for worker in workers:
            until(lambda worker=worker: "Registered to" in worker.said())
        return workers
