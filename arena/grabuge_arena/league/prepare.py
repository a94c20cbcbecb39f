"""Getting each bot fit to play before any game: build it, fingerprint it, and try its handshake."""

import os
import select
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grabuge_arena.league.fingerprint import Fingerprint, fingerprint
from grabuge_arena.referee.launcher import Child, KeeperLostError, LaunchError
from grabuge_arena.referee.pipes import CHUNK
from grabuge_arena.referee.player import BotProcess, StartError, last_lines
from grabuge_arena.referee.room import Room, send_away
from grabuge_arena.referee.sandbox import Sandbox
from grabuge_arena.referee.spec import BotSpec
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

BUILD_SECONDS = 600
_BUILD_LINES = 30  # shown from each end of a failed build's output


@dataclass
class Entrants:
    """What became of each bot, by name."""

    fit: dict[str, Fingerprint] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # with the reason
    logs: dict[str, bytes] = field(default_factory=dict)  # of those that couldn't start


def prepare(
    bots: Sequence[BotSpec],
    startup: float,
    sandbox: Sandbox | None,
    ignored: Sequence[Path],
    at_once: int,
    tell: Callable[[str], None],
) -> Entrants:
    """Prepare every bot, so that one run names all the broken ones."""
    entrants = Entrants()
    with Room(sandbox) as room:
        for spec in bots:
            try:
                if spec.build:
                    tell(f'Building "{spec.name}"')
                    _build(spec, room)
                entrants.fit[spec.name] = fingerprint(spec, ignored)
            except KeeperLostError:
                raise
            except GrabugeError as error:
                entrants.broken[spec.name] = str(error)
        built = [spec for spec in bots if spec.name in entrants.fit]
        for first in range(0, len(built), at_once):
            for failure, log in _try_starts(built[first : first + at_once], startup, room):
                del entrants.fit[failure.bot]
                entrants.broken[failure.bot] = str(failure)
                entrants.logs[failure.bot] = log
    return entrants


def _try_starts(
    bots: Sequence[BotSpec], startup: float, room: Room
) -> Iterator[tuple[StartError, bytes]]:
    processes: list[BotProcess] = []
    for spec in bots:
        try:
            processes.append(room.start(spec))
        except StartError as error:
            yield error, b""
    for process in processes:
        try:
            process.greet(startup)
        except StartError as error:
            yield error, process.take_log()
    send_away(processes)


def _build(spec: BotSpec, room: Room) -> None:
    try:
        child = room.start_build(spec)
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
        raise KeeperLostError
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
