"""Running a bot's `build` command."""

import os
import select
import time

from grabuge_arena.config.command import shell_notes
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.pipes import CHUNK
from grabuge_arena.process.player import last_lines
from grabuge_arena.process.spawner import Child, LaunchError, SupervisorLostError
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

BUILD_SECONDS = 600
_BUILD_LINES = 30  # shown from each end of a failed build's output


def run_build(spec: BotSpec, launcher: BotLauncher) -> None:
    """Raises GrabugeError, with both ends of the output, if the build fails."""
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
    head += shell_notes(spec.build, spec.env)
    head += spec.folder_notes
    shown = [f"    {last_lines(line[:300], 1)}" for line in lines]
    return GrabugeError("\n".join([*map(printable, head), *shown]))
