"""Playing jobs, one game at a time. Local workers and a cluster's run this same code."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress

from grabuge_arena.events import Event, FinishedGame, StartFailed
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_arena.referee.game import referee_game
from grabuge_arena.referee.summary import summarise
from grabuge_arena.schedule import GameId, Job, game_setup, seating
from grabuge_arena.workers.cpu_watch import CpuWatch
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.pool import BotPool, EditedError, PoolKey
from grabuge_protocol.record.metrics import game_metrics
from grabuge_protocol.record.model import Record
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
        self._settings, self._measures_luck = config.settings, config.measures_luck
        self._pinned = {name for name, bot in config.bots.items() if bot.copy and bot.copy.pinned}
        self._on_wait = on_wait
        self._launcher = BotLauncher(config.sandbox, self._wait)
        self._watch = CpuWatch(self._launcher.poller)
        self._pool = BotPool(config, self._launcher, capacity)
        self.poller = self._launcher.poller
        self.poller.watch(stop, _stop)

    def play(self, job: Job) -> Iterator[list[Event]]:
        """The events of each game. A bot that won't start ends the job early."""
        if job.whole:
            self._pool.restart()
        self._pool.use(job.versions)
        with suppress(GeneratorExit):  # The job is cancelled.
            for game, seed in job.games:
                names = seating(job.sides, game.number, game.leg)
                keys = [PoolKey(x, names[:i].count(x), game.leg) for i, x in enumerate(names)]
                self.poller.serve()  # A game between quick bots may never have had to wait.
                outcome = self._play_game(job, game, seed, keys)
                self._pool.seated.clear()
                yield [*self._take_events(keys), outcome]
                if isinstance(outcome, StartFailed):
                    break
        # Between jobs nobody would resume a paused process for a lock that another worker needs.
        self._pool.release_bots(self._watch.paused_bots())

    def _play_game(
        self, job: Job, game: GameId, seed: int, keys: list[PoolKey]
    ) -> FinishedGame | StartFailed:
        setup, watch = game_setup(game, seed, len(keys)), self._watch

        def player_for(seat: int) -> BotProcess:
            process = self._pool.process(keys[seat], game, seat, shared=job.shared)
            watch.seat(seat, process)
            return process

        try:
            record, evidence = referee_game(
                self._settings, setup, player_for, START_ATTEMPTS, watch=watch
            )
        except StartError as error:
            self._pool.release(keys)  # The others have been told of a game that won't be.
            cause = f"it failed to start {START_ATTEMPTS} times in a row:\n{error}"
            return StartFailed(error.bot, cause, game, isinstance(error, EditedError))
        for name in self._pinned.intersection(key.bot for key in keys):
            if edit := self._pool.edit_of(name):  # It may have read the new file during the game.
                return StartFailed(name, edit, game, edited=True)
        text, summary = _compressed(format_record(record)), summarise(record)
        late = summary.offender if summary.reason == "timeout" else None
        disturber = "" if late is None else watch.disturber(late)
        facts = watch.clocks, watch.cpus, disturber, game_metrics(record.replies, summary.seats)
        luck = _luck(record) if self._measures_luck else None
        return FinishedGame(game, summary, text, record.cause, evidence, *facts, luck)

    def _take_events(self, keys: list[PoolKey]) -> list[Event]:
        named, self._watch.events = self._watch.events, []
        return [*named, *self._pool.take_events(keys)]

    def _wait(self) -> None:
        self._watch.review()
        self._on_wait()

    def close(self) -> list[Event]:
        """End every bot, and give the last events."""
        try:
            self._pool.release()
        finally:
            self._launcher.close()
        return self._take_events([])


def _compressed(text: str) -> bytes:
    # Setting up zlib's usual window and tables would take longer than packing a record.
    packer = zlib.compressobj(level=1, wbits=12, memLevel=4)
    return packer.compress(text.encode()) + packer.flush()


def _luck(record: Record) -> float:
    from grabuge_bots.core.luck import game_luck  # A league's workers start sooner without it.

    return game_luck(record).net


def _stop() -> None:
    raise StoppedError
