"""Playing jobs, one game at a time. Local workers and a cluster's run this same code."""

import zlib
from collections.abc import Callable, Iterator

from grabuge_arena.events import Event, FinishedGame, StartFailed
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.player import StartError
from grabuge_arena.referee.game import referee_game
from grabuge_arena.referee.summary import summarise
from grabuge_arena.schedule import GameId, Job, game_setup, seating
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.pool import BotPool, PoolKey
from grabuge_protocol.record.writer import format_record

START_ATTEMPTS = 3


class StoppedError(Exception):
    """The worker has been told to stop. The game under way is not scored."""


class JobRunner:
    """Referees the games of a job, between bots that it keeps alive from game to game."""

    def __init__(
        self, config: WorkerConfig, capacity: int, stop: int, on_wait: Callable[[], None]
    ) -> None:
        """Once the descriptor `stop` is readable or closed, any wait raises StoppedError.

        `on_wait` is called many times a second while bots think.
        """
        self._settings = config.settings
        self._entries = {name for name, bot in config.bots.items() if bot.confined}
        self._launcher = BotLauncher(config.sandbox, on_wait)
        self._pool = BotPool(config, self._launcher, capacity)
        self.poller = self._launcher.poller
        self.poller.watch(stop, _stop)

    def play(self, job: Job) -> Iterator[list[Event]]:
        """The events of each game. A bot that won't start ends the job early."""
        self._pool.use(job.versions)
        for game, seed in job.games:
            names = seating(job.sides, game.number, game.leg)
            keys = [PoolKey(name, names[:i].count(name), game.leg) for i, name in enumerate(names)]
            self.poller.serve()  # A game between quick bots may never have had to wait.
            self._pool.release_busy(playing=names)
            outcome = self._play_game(game, seed, keys)
            yield [*self._pool.take_events(keys), outcome]
            if isinstance(outcome, StartFailed):
                return

    def _play_game(
        self, game: GameId, seed: int, keys: list[PoolKey]
    ) -> FinishedGame | StartFailed:
        setup = game_setup(game, seed, len(keys))
        try:
            record, evidence = referee_game(
                self._settings, setup, lambda seat: self._pool.process(keys[seat]), START_ATTEMPTS
            )
        except StartError as error:
            self._pool.release(keys)  # The others have been told of a game that won't be.
            cause = f"it failed to start {START_ATTEMPTS} times in a row:\n{error}"
            return StartFailed(error.bot, cause)
        for name in self._entries.intersection(key.bot for key in keys):
            if edit := self._pool.edit_of(name):  # It may have read the new file during the game.
                return StartFailed(name, edit)
        text = _compressed(format_record(record))
        return FinishedGame(game, summarise(record), text, record.cause, evidence)

    def close(self) -> list[Event]:
        """End every bot, and give the last events."""
        try:
            self._pool.release()
        finally:
            self._launcher.close()
        return self._pool.take_events([])


def _compressed(text: str) -> bytes:
    # Setting up zlib's usual window and tables would take longer than packing a record.
    packer = zlib.compressobj(level=1, wbits=12, memLevel=4)
    return packer.compress(text.encode()) + packer.flush()


def _stop() -> None:
    raise StoppedError
