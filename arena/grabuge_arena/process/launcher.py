"""Starting players, and making sure that all of them are ended."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Self

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.pipes import Poller, Tap
from grabuge_arena.process.player import BotProcess, Player, StdioPlayer, launch
from grabuge_arena.process.spawner import Child, Spawner

if TYPE_CHECKING:
    from grabuge_arena.process.sandbox import Sandbox

QUIT_GRACE = 0.5  # seconds between `quit` and the kill


class BotLauncher:
    """Starts players. Closing it leaves no process of theirs."""

    def __init__(
        self, sandbox: "Sandbox | None" = None, on_wait: Callable[[], None] | None = None
    ) -> None:
        self.poller = Poller(on_wait)
        self.sandboxed = sandbox is not None
        self._sandbox = sandbox
        self._spawner = Spawner()
        self._players: list[Player] = []

    def start(self, spec: BotSpec, tap: Tap | None = None) -> BotProcess:
        """Start a bot, without waiting for its handshake. Raises StartError."""
        process = BotProcess(spec, self._spawner, self.poller, self._sandbox, tap)
        self._players = [player for player in self._players if not player.ended] + [process]
        return process

    def start_stdio(self, spec: BotSpec, tap: Tap | None = None) -> Player:
        """Open the `-` seat."""
        self._players.append(StdioPlayer(spec, self.poller, tap))
        return self._players[-1]

    def start_build(self, spec: BotSpec) -> Child:
        """Start a bot's build command, which the caller must end. Raises LaunchError."""
        return launch(self._spawner, spec, self._sandbox, build=True)

    def close(self, grace: float = QUIT_GRACE) -> None:
        """End every player."""
        try:
            quit_all(self._players, grace)
        finally:
            self._spawner.close()
            self.poller.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.close(0.0 if error else QUIT_GRACE)


def quit_all(players: Iterable[Player], grace: float = QUIT_GRACE) -> None:
    """Say `quit` to all, and end those that are still there after `grace` seconds."""
    leaving = list(players)
    for player in leaving:
        player.send_quit()
    deadline = time.monotonic() + grace
    for player in leaving:
        player.end(deadline - time.monotonic())
