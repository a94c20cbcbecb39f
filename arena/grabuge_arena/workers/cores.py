"""Claims on cores, by which the workers of one machine keep out of each other's way."""

import socket
from contextlib import suppress

from grabuge_arena.process.usage import present_core

CLAIMS = "grabuge-core"  # how the name of each claim begins


class Claim:
    """A core that no other worker on this machine takes, whichever arena it works for."""

    def __init__(self, core: int) -> None:
        """Raises OSError if it is taken."""
        self.core = core
        # A name in Linux's abstract namespace needs no file, and is free once its process dies.
        # Nothing listens on it.
        self._name = socket.socket(socket.AF_UNIX)
        try:
            self._name.bind(f"\0{CLAIMS}-{core}")
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        """Give it up."""
        self._name.close()


def claim_a_core(cores: set[int]) -> Claim | None:
    """The core that the system has chosen for us, or else the next that is free."""
    with suppress(OSError):
        here = present_core()
        for core in sorted(cores, key=lambda core: (core < here, core)):
            with suppress(OSError):
                return Claim(core)
    return None
