"""Showing that a worker's machine has the arena's bots, and that they start there.

It runs as a process of its own, so that a long build can be abandoned. It reads a RunSpec from
standard input, exits if that closes, and writes a WorkerConfig or a Failure.
"""

import fcntl
import os
import pickle
import sys
import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.files import digest
from grabuge_arena.entrants.fingerprint import Fingerprint
from grabuge_arena.entrants.generated import listed
from grabuge_arena.entrants.outputs import build_bots
from grabuge_arena.entrants.prepare import try_bots
from grabuge_arena.entrants.revisions import copied_again
from grabuge_arena.entrants.scan import Layout, Scanner
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.workers.dask.release import installed_release
from grabuge_arena.workers.interface import Failure, WorkerConfig
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

FOLDER_VARIABLE = "GRABUGE_FOLDER"
_AT_ONCE = 2  # handshakes: the machine's other workers are trying theirs too


@dataclass(frozen=True)
class RunSpec:
    """What the arena asks of every worker. Its paths are those of the arena's machine."""

    id: str  # tells this run from all others
    release: str
    config: WorkerConfig
    home: Path  # the league's folder
    private: tuple[Path, ...]  # what is no part of any bot

    @property
    def build_notes(self) -> Path:
        """The file in which one machine's workers note what they have built for this run."""
        return Path(tempfile.gettempdir(), f"grabuge-built-{self.id}")

    @property
    def revisions(self) -> Path:
        """The folder in which one machine's workers keep this run's copies of git revisions."""
        return Path(os.path.realpath(tempfile.gettempdir()), f"grabuge-revisions-{self.id}")


def check_machine(run: RunSpec) -> WorkerConfig:
    """The config, with this machine's paths. Raises GrabugeError with all that is wrong here."""
    if (release := installed_release()) != run.release:
        raise GrabugeError(f"its files are Grabuge {release}, and the arena's are {run.release}")
    config = _moved_config(run)
    if config.sandbox:
        config.sandbox.check()
    problems = {bot.name: _no_folder(bot) for bot in config.bots.values() if not bot.cwd.is_dir()}
    present = [bot for bot in config.bots.values() if bot.name not in problems]
    layout = Layout(_moved(run.home, run.home), [_moved(x, run.home) for x in run.private], present)
    with BotLauncher(config.sandbox) as launcher:
        problems |= _build(layout, launcher, run.build_notes)
        for bot in (bot for bot in present if bot.name not in problems):
            if problem := _difference(bot, config.fingerprints[bot.name], layout):
                problems[bot.name] = problem
        same = [bot for bot in present if bot.name not in problems]
        failed = try_bots(same, launcher, config.settings.startup, _AT_ONCE).broken
    if problems or failed:
        raise GrabugeError("\n".join([*problems.values(), *(x.cause for x in failed.values())]))
    fingerprints = {bot.name: _as_built_here(bot, config.fingerprints[bot.name]) for bot in present}
    return replace(config, fingerprints=fingerprints)


def _moved(path: Path, home: Path) -> Path:
    """Where one of the arena's paths is here."""
    if not (folder := os.environ.get(FOLDER_VARIABLE)):
        return path
    path = Path(os.path.realpath(path))
    moved = Path(os.path.realpath(Path(folder).expanduser() / os.path.relpath(path, home)))
    return moved if path.is_relative_to(home) or moved.exists() else path


def _moved_config(run: RunSpec) -> WorkerConfig:
    def moved(path: Path) -> Path:
        return _moved(path, run.home)

    bots = {}
    for index, (name, bot) in enumerate(run.config.bots.items()):
        folder = moved(bot.cwd)
        if bot.revision and not folder.is_dir():  # The arena's cache is on another machine.
            run.revisions.mkdir(mode=0o700, exist_ok=True)
            folder = copied_again(bot, moved(bot.revision.folder), run.revisions / str(index)).cwd
        if bot.builtin and not (bot.build or bot.watch or folder.is_dir()):
            folder = Path("/")  # It needs no file of the league's.
        bots[name] = replace(bot, cwd=folder)
    if sandbox := run.config.sandbox:
        sandbox = Sandbox(tuple(map(moved, sandbox.hidden)), tuple(map(moved, sandbox.folders)))
    return replace(run.config, bots=bots, sandbox=sandbox)


def _no_folder(bot: BotSpec) -> str:
    return printable(
        f'it lacks bot "{bot.name}", whose folder {bot.cwd} does not exist there. Copy the'
        f" league's folder over, and if its path differs start the worker with {FOLDER_VARIABLE}"
        " set to it"
    )


def _build(layout: Layout, launcher: BotLauncher, build_notes: Path) -> dict[str, str]:
    """Build each bot once on this machine: a second build would spoil the first, or its games."""
    wanted = {ascii((bot.name, str(bot.cwd))): bot for bot in layout.bots if bot.build}
    if not wanted:
        return {}
    with open(build_notes, "a+", encoding="ascii") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        for line in file.read().splitlines():
            wanted.pop(line, None)
        broken = build_bots(list(wanted.values()), layout, launcher).problems
        file.writelines(f"{line}\n" for line, bot in wanted.items() if bot.name not in broken)
    return broken


def _as_built_here(bot: BotSpec, known: Fingerprint) -> Fingerprint:
    """Compilers on two machines seldom write the same bytes."""
    outputs = {name: found for name in known.outputs if (found := digest(bot.cwd / name))}
    return known._replace(outputs=outputs)


def _difference(bot: BotSpec, known: Fingerprint, layout: Layout) -> str:
    if bot.watch is None:
        found = {name: here for name in known.files if (here := digest(bot.cwd / name))}
    else:
        found = Scanner(layout).scan(bot).files
    if missing := listed(f"file {name}" for name in known.files if name not in found):
        return printable(f'it lacks bot "{bot.name}": {bot.cwd} has no {missing}')
    if not (changed := listed(f"file {x}" for x in found if found[x] != known.files.get(x))):
        return ""
    advice = "Copy the arena's files there"
    if bot.build and bot.watch is None:
        advice += ', or if each machine builds another program, have "watch" name the sources'
    return printable(f'bot "{bot.name}" in {bot.cwd} differs ({changed}). {advice}')


def _exit_when_input_closes() -> None:
    os.read(0, 1)
    os._exit(1)  # The supervisors end the build and the bots.


def main() -> None:
    """Check this machine for the RunSpec on standard input."""
    run = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    answer: WorkerConfig | Failure
    try:
        answer = check_machine(run)
    except Exception as error:
        answer = Failure.of(error)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
