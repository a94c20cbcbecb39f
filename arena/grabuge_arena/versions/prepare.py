"""Getting each bot ready before any game: build it, fingerprint it, and try its handshake."""

import logging
import os
import select
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.launcher import BotLauncher, quit_all
from grabuge_arena.process.pipes import CHUNK
from grabuge_arena.process.player import BotProcess, StartError, last_lines
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.process.spawner import Child, LaunchError, SupervisorLostError
from grabuge_arena.versions.fingerprint import Fingerprint, fingerprint
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

log = logging.getLogger(__name__)

BUILD_SECONDS = 600
_BUILD_LINES = 30  # shown from each end of a failed build's output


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
                    _build(spec, launcher)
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
        except StartError as error:
            yield error, process.take_log()
    quit_all(processes)


def _build(spec: BotSpec, launcher: BotLauncher) -> None:
    try:
        child = launcher.start_build(spec)
    except LaunchError as error:
        raise _build_error(spec, str(error), b"") from None
    try:
        child.close_input()
        deadline = time.monotonic() + BUILD_SECONDS
        output = _collect(child, deadline)
        child.has_ended(within=deadline - time.monotonic())
    finally:
        ending = child.end()
        child.close()
    if ending is None:
        raise SupervisorLostError
    if ending.code != 0:
        why = f"it took over {BUILD_SECONDS} s" if ending.code is None else str(ending)
        raise _build_error(spec, why, output)


def _collect(child: Child, deadline: float) -> bytes:
    """Both ends of all that a process writes: a compiler's first error often matters most."""
    output = bytearray()
    streams = {child.stdout, child.stderr}
    poll = select.poll()
    for stream in streams:
        poll.register(stream, select.POLLIN)
    while streams and (left := deadline - time.monotonic()) > 0:
        for stream, _ in poll.poll(left * 1000):
            if data := os.read(stream, CHUNK):
                output += data
                del output[CHUNK:-CHUNK]
            else:
                poll.unregister(stream)
                streams.remove(stream)
    return bytes(output)


def _build_error(spec: BotSpec, why: str, output: bytes) -> GrabugeError:
    lines = output.rstrip().split(b"\n") if output.strip() else []
    if len(lines) > 2 * _BUILD_LINES:
        lines[_BUILD_LINES:-_BUILD_LINES] = [b"..."]
    head = [f'bot "{spec.name}" failed to build: {why}', f"  build: {' '.join(spec.build)}"]
    shown = [f"    {last_lines(line[:300], 1)}" for line in lines]
    return GrabugeError("\n".join([*map(printable, head), *shown]))
