"""Running a bot's `build` command."""

import os
import re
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
_NETWORK = re.compile(
    rb"network|resol(ve|ution)|download|fetch|connect|getaddrinfo|EAI_AGAIN|ENOTFOUND|dial [tu]"
    rb"|UnknownHost|urlopen|https?://",
    re.IGNORECASE,
)


class BuildError(GrabugeError):
    """A build that failed. The message has both ends of its output."""

    def __init__(self, spec: BotSpec, why: str, output: bytes) -> None:
        lines = output.rstrip().split(b"\n") if output.strip() else []
        if len(lines) > 2 * _BUILD_LINES:
            lines[_BUILD_LINES:-_BUILD_LINES] = [b"..."]
        head = [f'bot "{spec.name}" failed to build: {why}', f"  build: {' '.join(spec.build)}"]
        head += shell_notes(spec.build, spec.env)
        head += spec.folder_notes
        shown = [f"    {last_lines(line[:300], 1)}" for line in lines]
        super().__init__("\n".join([*map(printable, head), *shown]))


def run_build(spec: BotSpec, launcher: BotLauncher) -> tuple[str, bytes]:
    """Gives why it failed, if it did, and both ends of its output."""
    try:
        child = launcher.start_build(spec)
    except LaunchError as error:
        return str(error), b""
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
    if ending.code == 0:
        return "", output
    why = f"it took over {BUILD_SECONDS} s" if ending.code is None else str(ending)
    if launcher.sandboxed and _NETWORK.search(output):
        why += ". It seems to want the network, and the sandbox has none: hand in all it needs"
    return why, output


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
