"""Getting each bot ready before any game: build it, fingerprint it, and try its handshake."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.launcher import BotLauncher, quit_all
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.process.spawner import SupervisorLostError
from grabuge_arena.versions.build import run_build
from grabuge_arena.versions.fingerprint import Fingerprint, fingerprint
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

log = logging.getLogger(__name__)


@dataclass
class Prepared:
    """What became of each bot, by name."""

    ready: dict[str, Fingerprint] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # with the reason
    logs: dict[str, bytes] = field(default_factory=dict)  # of those that couldn't start


def prepare(
    bots: Sequence[BotSpec],
    startup: float,
    sandbox: Sandbox | None,
    ignored: Sequence[Path],
    at_once: int,
) -> Prepared:
    """Prepare every bot, so that one run names all the broken ones."""
    prepared = Prepared()
    with BotLauncher(sandbox) as launcher:
        for spec in bots:
            try:
                if spec.build:
                    log.info(f'Building "{spec.name}"')
                    run_build(spec, launcher)
                prepared.ready[spec.name] = fingerprint(spec, ignored)
            except SupervisorLostError:
                raise
            except GrabugeError as error:
                prepared.broken[spec.name] = str(error)
        built = [spec for spec in bots if spec.name in prepared.ready]
        for first in range(0, len(built), at_once):
            for failure, output in _try_starts(built[first : first + at_once], startup, launcher):
                del prepared.ready[failure.bot]
                prepared.broken[failure.bot] = str(failure)
                prepared.logs[failure.bot] = output
    return prepared


def _try_starts(
    bots: Sequence[BotSpec], startup: float, launcher: BotLauncher
) -> Iterator[tuple[StartError, bytes]]:
    processes: list[BotProcess] = []
    for spec in bots:
        try:
            processes.append(launcher.start(spec))
        except StartError as error:
            yield error, b""
    for process in processes:
        try:
            process.greet(startup)
            log.debug(f'Bot "{process.spec.name}" starts: {printable(process.spec.command_text)}')
            _warn_of_repeated_options(process)
        except StartError as error:
            yield error, process.take_log()
    quit_all(processes)


def _warn_of_repeated_options(process: BotProcess) -> None:
    """Only the handshake shows whether `Net` and `net` are one option."""
    for name, count in Counter(name for name, _ in process.options).items():
        if count > 1:
            log.warning(
                f'bot "{process.spec.name}": option {quoted(name)} is given more than once, in'
                f" different letter case. It is last set to {quoted(dict(process.options)[name])}"
            )
