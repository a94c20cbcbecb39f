"""Building several bots, and refusing builds that overwrite one another's program."""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.build import BuildError, run_build
from grabuge_arena.entrants.files import digest, is_program
from grabuge_arena.entrants.scan import Layout, Scanner
from grabuge_arena.process.launcher import BotLauncher
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

log = logging.getLogger(__name__)

Digests = dict[Path, str | None]  # by real path


class Builds(NamedTuple):
    """What came of the builds. The first two are by bot."""

    outputs: dict[str, bytes]
    problems: dict[str, str]  # of those that failed
    ends: dict[Path, float]  # when the last build in each folder ended

    def may_have_written(self, spec: BotSpec, name: str) -> bool:
        """Whether a file of this bot last changed before the builds around its folder had ended."""
        near = (x for x in self.ends if x.is_relative_to(spec.cwd) or spec.cwd.is_relative_to(x))
        return os.path.getctime(spec.cwd / name) <= max(map(self.ends.__getitem__, near), default=0)


def build_bots(bots: Sequence[BotSpec], layout: Layout, launcher: BotLauncher) -> Builds:
    """Run each different build once.

    Raises GrabugeError if one bot's build replaces what another is to run.
    """
    groups: dict[object, list[BotSpec]] = {}
    for spec in (spec for spec in bots if spec.build):
        groups.setdefault((spec.cwd, spec.build, *sorted(spec.env.items())), []).append(spec)
    folders = [group[0].cwd for group in groups.values()]
    outputs, problems, ends = builds = Builds({}, {}, {})
    programs: dict[Path, tuple[str, str | None]] = {}  # with the bot that runs it, and its digest
    for group in groups.values():
        shared = folders.count(group[0].cwd) > 1
        before = _digests(group, layout, whole_folder=shared)
        for spec in group:  # After a failure each bot has its own try, and so its own message.
            try:
                log.info(f'Building "{spec.name}"')
                outputs[spec.name] = run_build(spec, launcher)
                break
            except BuildError as error:
                outputs[spec.name], problems[spec.name] = error.output, str(error)
        ends[spec.cwd] = time.time()
        after = _digests(group, layout, whole_folder=shared)
        for path in after.keys() & programs.keys():
            if after[path] != programs[path][1]:
                raise _overwritten(path, programs[path][0], spec.name)
        named = _digests(group, layout, whole_folder=False)
        written = {path for path in after if after[path] != before.get(path)}
        # A command such as `java Bot` names no output, so any that was written may be its program.
        run = named.keys() if written & named.keys() else named.keys() | written
        if spec.name not in problems:
            programs |= {path: (spec.name, after[path]) for path in run if is_program(path)}
    return builds


def _digests(group: Sequence[BotSpec], layout: Layout, *, whole_folder: bool) -> Digests:
    scanner = Scanner(layout)
    paths = [spec.cwd / name for spec in group for name in scanner.command_files(spec)]
    if whole_folder:
        paths += map(Path, scanner.walk(group[0], group[0].cwd).sizes)
    return {Path(os.path.realpath(path)): _digest(path) for path in paths}


def _digest(path: Path) -> str | None:
    with suppress(OSError):  # A scan says what can't be read.
        return digest(path) if is_program(path) else None
    return None


def _overwritten(path: Path, first: str, second: str) -> GrabugeError:
    return GrabugeError(
        f'no game was played, because the build of "{second}" replaces {printable(str(path))},'
        f' which "{first}" runs, so both would be rated with the same program: have each build'
        ' write a file of its own, or give each bot its own "cwd"'
    )
