"""Building and trying the arena's bots on a worker's machine, which has fetched their files.

It runs as a process of its own, so that a long build can be abandoned. It reads its arguments from
standard input, exits if that closes, and writes a WorkerConfig or a Failure.
"""

import fcntl
import os
import pickle
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.prepare import Installer, Problem, try_bots
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.snapshot import Snapshot
from grabuge_arena.workers.dask.release import installed_release
from grabuge_arena.workers.interface import Failure, WorkerConfig
from grabuge_protocol import GrabugeError

_AT_ONCE = 2  # handshakes: the machine's other workers are trying theirs too


@dataclass(frozen=True)
class RunSpec:
    """What the arena asks of every worker. Its paths are those of the arena's machine."""

    id: str  # tells this run from all others
    release: str
    config: WorkerConfig
    snapshots: Mapping[str, Snapshot]  # by bot


def check_machine(run: RunSpec, copies: Copies, folder: Path) -> WorkerConfig:
    """The config, with working copies in `folder`. Raises GrabugeError with all that is wrong."""
    if (release := installed_release()) != run.release:
        raise GrabugeError(f"its files are Grabuge {release}, and the arena's are {run.release}")
    if sandbox := run.config.sandbox:
        sandbox = replace(sandbox, hidden=(*sandbox.hidden, copies.path.parent))
        sandbox.check()
    with BotLauncher(sandbox) as launcher:
        bots = _install(run, Installer(copies, folder, launcher), folder)
        tried = dict(try_bots(list(bots.values()), launcher, run.config.settings.startup, _AT_ONCE))
    if causes := [x.cause for x in tried.values() if isinstance(x, Problem)]:
        raise GrabugeError("\n".join(causes))
    return replace(run.config, bots=bots, sandbox=sandbox)


def _install(run: RunSpec, installer: Installer, folder: Path) -> dict[str, BotSpec]:
    """Once for all of a machine's workers, since a second time would spoil the others' games."""
    folder.mkdir(exist_ok=True)
    with open(folder / ".installed", "a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if file.readline() == f"{run.id}\n".encode():
            return dict(pickle.load(file))
        bots, problems = {}, []
        for name, bot in run.config.bots.items():
            try:
                bots[name] = installer.install(bot, run.snapshots[name])
            except GrabugeError as error:
                problems.append(str(error))
        if problems:
            raise GrabugeError("\n".join(problems))
        file.truncate(0)
        file.write(f"{run.id}\n".encode() + pickle.dumps(bots))
    return bots


def _exit_when_input_closes() -> None:
    os.read(0, 1)
    os._exit(1)  # The supervisors end the build and the bots.


def main() -> None:
    """Check this machine with the arguments on standard input."""
    arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    answer: WorkerConfig | Failure
    try:
        answer = check_machine(*arguments)
    except Exception as error:
        answer = Failure.of(error)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
