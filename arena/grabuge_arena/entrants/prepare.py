"""Getting a snapshot ready to play: its working copy, its build, and a trial of its handshake."""

import logging
import os
import platform
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.bot import file_stem
from grabuge_arena.config.command import command_paths
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec, Stored, WorkingCopy
from grabuge_arena.entrants.build import BuildError, run_build
from grabuge_arena.entrants.working_copy import capture, placed, restore
from grabuge_arena.process.launcher import BotLauncher, quit_all
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.store.copies import Copies, CopyError, Signature, Source, signature
from grabuge_arena.store.snapshot import Files, Snapshot, digest_of
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.options import Option

log = logging.getLogger(__name__)

# What keeps a bot from playing, as fixed phrases that may be published
UNREADABLE = "its entry can't be read"
NO_ENTRY = "its folder holds no entry"
NO_COPY = "its files can't be copied"
NO_BUILD = "it doesn't build"
NO_START = "it doesn't start"


class Problem(NamedTuple):
    """Why a bot can't play."""

    summary: str  # one of those phrases
    cause: str
    output: bytes = b""  # its standard error, if it was started


class Installer:
    """Makes the working copies of one run. Bots that have one folder and one build share a copy."""

    def __init__(
        self,
        copies: Copies,
        folder: Path,
        launcher: BotLauncher,
        say: Callable[[str], None] = log.info,
    ) -> None:
        """Each bot's is in `folder`, under its name."""
        self._copies, self._launcher, self._say = copies, launcher, say
        self._folder = Path(os.path.realpath(folder))
        self._tops: dict[object, Path] = {}
        self.outputs: dict[str, bytes] = {}  # of the builds that it has run, by bot

    def install(self, source: BotSpec, snapshot: Snapshot, *, rebuild: bool = False) -> BotSpec:
        """The bot, in its working copy. Raises CopyError, BuildError or another GrabugeError."""
        spec, files = snapshot.bot(source), placed(snapshot.files, snapshot.place)
        key = spec.cwd, spec.revision, snapshot.contents_digest, spec.build, *spec.env.items()
        top = self._tops.get(key, self._folder / file_stem(spec.name))
        linked = tuple(Path(x.value) for x in files.values() if x.kind == "linked")
        for path in () if spec.confined else linked:
            if not path.exists():
                lacks = f"{printable(str(path))}, which is linked and not copied, and isn't here"
                raise GrabugeError(f'bot "{spec.name}" uses {lacks}')
        copy = WorkingCopy(top, linked, self._pinned(spec.name, snapshot), tuple(snapshot.notes))
        stored = Stored(self._copies.path, self._copies.save(snapshot))
        spec = replace(spec, cwd=top / snapshot.place, stored=stored, copy=copy)
        if key not in self._tops:
            name = f"{snapshot.contents_digest}-{self._circumstances(spec)}" if spec.build else ""
            built = None if rebuild or not name else self._copies.built(name)
            if spec.build and not built:
                self._copies.set_built(name, self._build(spec, top, files, snapshot.place))
            else:
                restore(top, built or files, self._copies)
            os.utime(top)
            self._tops[key] = top
        return spec

    def _pinned(self, name: str, snapshot: Snapshot) -> dict[str, Signature]:
        sources = {}
        for path in snapshot.pinned:
            with suppress(OSError):
                sources[path] = Source(os.path.realpath(path), os.stat(path))
        found = self._copies.take(sources, f"pins of {name}", keep=False) if sources else {}
        for path, digest in snapshot.pinned.items():
            if path not in found or found[path].value != digest:
                raise GrabugeError(
                    f'bot "{name}" reads {printable(path)} by its absolute path, and that file is'
                    " missing or isn't the one that this version had. A path from the bot's folder"
                    " would be copied with it"
                )
        return {path: signature(source.status) for path, source in sources.items()}

    def _circumstances(self, spec: BotSpec) -> str:
        """What else a build depends on. It may write its folder's path into the program."""
        path = spec.environment()["PATH"]
        tools = filter(None, (shutil.which(x, path=path) for x in (spec.build[0], "cc", "c++")))
        dates = [(os.path.realpath(x), os.stat(x).st_mtime_ns) for x in tools if os.path.isabs(x)]
        machine = platform.machine(), self._launcher.sandboxed, dates
        return digest_of([spec.build, dict(spec.env), str(spec.cwd), machine])[:32]

    def _build(self, spec: BotSpec, top: Path, files: Files, place: str) -> Files:
        self._say(f'Building "{spec.name}"')
        run = {os.path.normpath(f"{place}/{x}") for x in command_paths(spec.command)}
        for flags in ("B", ""):  # With -B, make takes nothing for up to date.
            restore(top, files, self._copies, older=run)
            building = replace(spec, env={"MAKEFLAGS": flags, **spec.env})
            failure, output = run_build(building, self._launcher)
            # It then also makes a folder that is there, which fails without `mkdir -p`.
            if not (failure and b"mkdir" in output and b"File exists" in output):
                break
        self.outputs[spec.name] = output
        if failure:
            raise BuildError(spec, failure, output)
        try:
            return capture(top, self._copies)
        except CopyError:
            raise
        except (GrabugeError, OSError) as error:
            raise BuildError(spec, f"what it made can't be kept: {error}", b"") from None


def try_bots(
    bots: Sequence[BotSpec], launcher: BotLauncher, startup: float, at_once: int
) -> Iterator[tuple[str, dict[str, Option] | Problem]]:
    """Shake hands with each bot. Gives its name, with the options that it declares if it starts."""
    for first in range(0, len(bots), at_once):
        processes: list[BotProcess] = []
        for spec in bots[first : first + at_once]:
            try:
                processes.append(launcher.start(spec))
            except StartError as error:
                yield spec.name, Problem(NO_START, str(error))
        for process in processes:
            name = process.spec.name
            try:
                process.greet(startup)
            except StartError as error:
                yield name, Problem(NO_START, str(error), process.take_log())
            else:
                log.debug(f'Bot "{name}" starts: {printable(process.spec.command_text)}')
                _warn_of_repeated_options(process)
                yield name, process.handshake.options
        quit_all(processes)


def _warn_of_repeated_options(process: BotProcess) -> None:
    """Only the handshake shows whether `Net` and `net` are one option."""
    for name, count in Counter(name for name, _ in process.options).items():
        if count > 1:
            log.warning(
                f'bot "{process.spec.name}": option {quoted(name)} is given more than once, in'
                f" different letter case. It is last set to {quoted(dict(process.options)[name])}"
            )


def checked_sandbox(league: League, hidden: Sequence[Path]) -> Sandbox | None:
    """The league's sandbox, if it has one. Raises GrabugeError if that can't be enforced."""
    if not league.sandbox:
        return None
    folders = (bot.cwd for bot in league.bots if not bot.builtin)
    sandbox = Sandbox(tuple(hidden), tuple(dict.fromkeys([*folders, *league.absent_folders])))
    sandbox.check()
    return sandbox
