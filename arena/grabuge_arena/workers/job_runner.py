"""Playing jobs, one game at a time. Local workers and a cluster's run this same code."""

import zlib
from collections.abc import Callable, Iterator

from grabuge_arena.events import Benched, Event, FinishedGame
from grabuge_arena.process.launcher import BotLauncher, quit_all
from grabuge_arena.process.player import StartError
from grabuge_arena.referee.game import referee_game
from grabuge_arena.referee.summary import summarise
from grabuge_arena.schedule import GameId, Job, game_setup, seating
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.placement import Placement
from grabuge_arena.workers.pool import BotPool, PoolKey
from grabuge_protocol.record.writer import format_record

START_ATTEMPTS = 3


class StoppedError(Exception):
    """The runner's lifeline has closed. The game under way is not scored."""


class JobRunner:
    """Owns a launcher and a pool of warm bots."""

    def __init__(
        self, config: WorkerConfig, capacity: int, lifeline: int, chore: Callable[[], None]
    ) -> None:
        """Once the descriptor `lifeline` is readable or closed, any wait raises StoppedError.

        `chore` is called many times a second while bots think.
        """
        self._chore = chore
        self._placement = Placement()
        self._settings = config.settings
        self._launcher = BotLauncher(config.sandbox, self._do_chores)
        self._pool = BotPool(config, self._launcher, capacity)
        self.poller = self._launcher.poller
        self.poller.watch(lifeline, _stop)

    def play(self, job: Job) -> Iterator[list[Event]]:
        """The events of each game. A bot that won't start ends the job early."""
        for slot, seed in job.games:
            names = seating(job.sides, slot.number, slot.leg)
            posts = [(name, names[:seat].count(name), slot.leg) for seat, name in enumerate(names)]
            self.poller.serve()  # A game between quick bots may never have had to wait.
            self._pool.release_restless(playing=names)
            warm = self._pool.warm(posts)
            self._placement.begin(warm, complete=len(warm) == len(posts))
            outcome = self._play_game(slot, seed, posts)
            quit_all(self._placement.end())
            yield [*self._pool.take_events(posts), outcome]
            if isinstance(outcome, Benched):
                return

    def _do_chores(self) -> None:
        self._placement.review()
        self._chore()

    def _play_game(self, slot: GameId, seed: int, posts: list[PoolKey]) -> FinishedGame | Benched:
        deal = game_setup(slot, seed, len(posts))
        try:
            record, evidence = referee_game(
                self._settings, deal, lambda seat: self._pool.process(posts[seat]), START_ATTEMPTS
            )
        except StartError as error:
            self._pool.release(posts)  # The others have been told of a game that won't be.
            cause = f"it failed to start {START_ATTEMPTS} times in a row:\n{error}"
            return Benched(error.bot, cause)
        text = _compressed(format_record(record))
        return FinishedGame(slot, summarise(record), text, record.cause, evidence)

    def close(self) -> list[Event]:
        """End every bot, and give the last events."""
        try:
            self._placement.release()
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
