"""A worker process, which plays jobs one game at a time.

Its argument is a descriptor, on which it exchanges the messages of interface.py. The arena closes
its standard input to stop it, as the system does if the arena is killed.
"""

import gc
import os
import select
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from grabuge_arena.events import Event, FinishedGame, StartFailed
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_arena.process.spawner import SupervisorLostError
from grabuge_arena.referee.game import referee_game
from grabuge_arena.referee.summary import summarise
from grabuge_arena.schedule import GameId, Job, game_setup, seating
from grabuge_arena.workers.cpu_watch import CpuWatch
from grabuge_arena.workers.interface import Failure, Setup, Update, WorkerConfig
from grabuge_arena.workers.pool import BotPool, EditedError, PoolKey
from grabuge_protocol.record.metrics import game_metrics
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.writer import format_record

_MOST_HELD = 0.2  # seconds
START_ATTEMPTS = 3


class _Outbox:
    """Holds finished games for a moment: waking the arena costs as much as a dozen quick moves."""

    def __init__(self, arena: Connection) -> None:
        self._arena = arena
        self._held: list[Event] = []
        self._due = 0.0

    def add(self, events: list[Event]) -> None:
        """Logs can be large, and a forfeit may bench a bot, so only a clean game waits."""
        self._held += events
        match events:
            case [FinishedGame(evidence=None)]:
                self.send_if_due()
            case _:
                self.send()

    def send_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.send()

    def send(self, *, job_done: bool = False) -> None:
        if self._held or job_done:
            held, self._held = self._held, []
            self._arena.send(Update(held, job_done))
            self._due = time.monotonic() + _MOST_HELD


class StoppedError(Exception):
    """The worker has been told to stop. The game under way is not scored."""


class JobRunner:
    """Referees the games of a job, between bots that it keeps alive from game to game."""

    def __init__(self, config: WorkerConfig, capacity: int, outbox: _Outbox) -> None:
        """Once standard input is closed, any wait raises StoppedError."""
        self._settings, self._measures_luck = config.settings, config.measures_luck
        self._pinned = {name for name, bot in config.bots.items() if bot.copy and bot.copy.pinned}
        self._outbox = outbox
        self._launcher = BotLauncher(config.sandbox, self._wait)
        self._watch = CpuWatch(self._launcher.poller)
        self._pool = BotPool(config, self._launcher, capacity)
        self.poller = self._launcher.poller
        self.poller.watch(sys.stdin.fileno(), _stop)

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
        self._outbox.send_if_due()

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


def main() -> None:
    """Play jobs until standard input closes."""
    gc.freeze()  # No collection, the one at exit included, need look at the modules.
    arena = Connection(int(sys.argv[1]))
    with suppress(ConnectionError, EOFError):  # The arena has gone.
        try:
            _work(arena, arena.recv())
        except (StoppedError, SupervisorLostError):
            pass  # If the arena still wants this job played, it will start another worker.
        except (ConnectionError, EOFError):
            raise
        except Exception as error:
            arena.send(Failure.of(error))


def _work(arena: Connection, setup: Setup) -> None:
    if setup.cores:
        os.sched_setaffinity(0, setup.cores)  # The bots inherit it.
    outbox = _Outbox(arena)
    runner = JobRunner(setup.config, setup.capacity, outbox)
    try:
        _serve(arena, outbox, runner)
    finally:
        try:
            outbox.send()
        finally:
            arena.send(Update(runner.close()))


def _serve(arena: Connection, outbox: _Outbox, runner: JobRunner) -> None:
    messages = select.poll()
    messages.register(arena, select.POLLIN)
    anything = select.poll()
    anything.register(arena, select.POLLIN)
    anything.register(runner.poller, select.POLLIN)
    while True:
        anything.poll()
        runner.poller.serve()
        if messages.poll(0) and (job := arena.recv()):
            for events in runner.play(job):
                outbox.add(events)
                if messages.poll(0):  # Only None comes during a job, and cancels it.
                    break
            outbox.send(job_done=True)


if __name__ == "__main__":
    main()
