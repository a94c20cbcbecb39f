"""Getting each bot ready before any game: build it, try its handshake, and look at its files."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.fingerprint import Inspection
from grabuge_arena.entrants.generated import Generated, listed, modified_between
from grabuge_arena.entrants.numbering import BotHistory
from grabuge_arena.entrants.outputs import build_bots
from grabuge_arena.entrants.scan import Layout, Scanner
from grabuge_arena.process.launcher import BotLauncher, quit_all
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.options import Option

log = logging.getLogger(__name__)

UNREADABLE = "its entry can't be read"
NO_ENTRY = "its folder holds no entry"
_NO_START = "it doesn't start"

Period = tuple[float, float]  # from one time to another, in seconds since 1970


class Problem(NamedTuple):
    """Why a bot can't play."""

    summary: str  # a fixed phrase, which may be published
    cause: str
    output: bytes = b""  # its standard error, if it was started


@dataclass
class Prepared:
    """What became of each bot, by name."""

    ready: dict[str, Inspection] = field(default_factory=dict)
    broken: dict[str, Problem] = field(default_factory=dict)
    build_outputs: dict[str, bytes] = field(default_factory=dict)
    declared: dict[str, dict[str, Option]] = field(default_factory=dict)  # by those that started


def inspect_bots(layout: Layout, histories: Mapping[str, BotHistory]) -> Prepared:
    """Look at the files of the bots that have a history, as they are now."""
    prepared, scanner = Prepared(), Scanner(layout)
    for spec in (spec for spec in layout.bots if spec.name in histories):
        generated = histories[spec.name].generated if spec.watch is None else Generated()
        try:
            scan = scanner.scan(spec, generated.untracked)
            prepared.ready[spec.name] = Inspection(spec, scanner, scan, generated)
        except GrabugeError as error:
            prepared.broken[spec.name] = Problem("its files can't be read", str(error))
    return prepared


def learn_from_killed_run(
    found: Prepared, histories: Mapping[str, BotHistory], period: Period
) -> None:
    """A run that was killed could not see what its bots wrote, so the files' dates must tell."""
    for name, (spec, _, scan, generated, _) in found.ready.items():
        if (last := histories[name].fingerprint) and spec.watch is None:
            was = {**last.nearby, **last.files}
            modified = modified_between(spec, scan, *period)
            changed = [x for x in modified if was.get(x) != scan.digests[x]]
            generated.learn_from_play(spec, scan, changed, was)


def prepare(
    layout: Layout,
    histories: Mapping[str, BotHistory],
    launcher: BotLauncher,
    startup: float,
    at_once: int,
    known: Mapping[str, Problem | None],
) -> Prepared:
    """Prepare every bot that has a history, so that one run names all the broken ones.

    What the builds and the handshakes write is noted there. `known` bots are not built or tried.
    """
    before = inspect_bots(layout, histories)
    bots = [spec for spec in layout.bots if spec.name in histories and spec.name not in known]
    outputs, causes, _ = builds = build_bots(bots, layout, launcher)
    broken = {name: Problem("it doesn't build", cause) for name, cause in causes.items()}
    built = inspect_bots(layout, histories) if outputs else before
    broken = built.broken | broken | {name: problem for name, problem in known.items() if problem}
    tried = try_bots([x for x in bots if x.name not in broken], launcher, startup, at_once)
    broken |= tried.broken
    started = inspect_bots(layout, histories)
    for name, (spec, _, scan, generated, _) in started.ready.items():
        if name not in before.ready or name not in built.ready:
            continue
        earlier, after_build = before.ready[name].scan, built.ready[name].scan
        changed = (x for x in after_build.changed_since(earlier) if x in scan.files)
        edits = [x for x in changed if not builds.may_have_written(spec, x)]
        if edits and spec.build:
            cause = f'bot "{name}": {listed(edits)} changed just after its build: run again'
            broken.setdefault(name, Problem("it changed just after its build", cause))
        if spec.watch is None:
            earlier.files |= {x: after_build.files[x] for x in edits if x in after_build.files}
            last = histories[name].fingerprint
            watched = last.files if last and not last.format_1 else ()
            generated.learn_from_start(spec, earlier, after_build, scan, watched)
    ready = {name: found for name, found in started.ready.items() if name not in broken}
    return Prepared(ready, started.broken | broken, outputs, tried.declared)


def try_bots(
    bots: Sequence[BotSpec], launcher: BotLauncher, startup: float, at_once: int
) -> Prepared:
    """Shake hands with each bot. Gives what they declare, and the problems of those that fail."""
    tried = Prepared()
    for first in range(0, len(bots), at_once):
        _try_starts(bots[first : first + at_once], startup, launcher, tried)
    return tried


def _try_starts(
    bots: Sequence[BotSpec], startup: float, launcher: BotLauncher, tried: Prepared
) -> None:
    processes: list[BotProcess] = []
    for spec in bots:
        try:
            processes.append(launcher.start(spec))
        except StartError as error:
            tried.broken[spec.name] = Problem(_NO_START, str(error))
    for process in processes:
        try:
            process.greet(startup)
            log.debug(f'Bot "{process.spec.name}" starts: {printable(process.spec.command_text)}')
            _warn_of_repeated_options(process)
            tried.declared[process.spec.name] = process.handshake.options
        except StartError as error:
            tried.broken[error.bot] = Problem(_NO_START, str(error), process.take_log())
    quit_all(processes)


def _warn_of_repeated_options(process: BotProcess) -> None:
    """Only the handshake shows whether `Net` and `net` are one option."""
    for name, count in Counter(name for name, _ in process.options).items():
        if count > 1:
            log.warning(
                f'bot "{process.spec.name}": option {quoted(name)} is given more than once, in'
                f" different letter case. It is last set to {quoted(dict(process.options)[name])}"
            )
