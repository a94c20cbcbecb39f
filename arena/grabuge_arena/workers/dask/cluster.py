"""A Dask cluster as the arena's workers.

The scheduler is asked for its workers every second. Each new one must show the arena's release and
fetch, build and start the bots' copies. It then gets batches of jobs, which go to the others if it
is lost or paused.
"""

import contextlib
import logging
import secrets
import time
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from textwrap import indent
from typing import Any

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.schedule import Job
from grabuge_arena.store.copies import Copies
from grabuge_arena.workers.backlog import Backlog
from grabuge_arena.workers.dask.client import ANY_WORKER, DaskClient, WorkerList
from grabuge_arena.workers.dask.preflight import RunSpec
from grabuge_arena.workers.dask.release import loaded_release
from grabuge_arena.workers.dask.remote import (
    BatchResult,
    Piece,
    RemoteRun,
    call,
    close_run,
    open_run,
)
from grabuge_arena.workers.interface import Failure, WorkerConfig
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import counted, printable

log = logging.getLogger(__name__)

BATCHES_PER_THREAD = 2  # one to play, and one at hand while its result travels
MAX_BATCH = 1000  # games
_BATCH_SECONDS = 2.0  # long beside a task's cost, and short beside a user's wait
_BATCHES_A_SECOND = 50  # from the whole cluster: a larger one gets longer batches
_SUPPLY_BYTES = 4 << 20  # of the bots' files, in one task
_TICK = 0.2
_LISTING_SECONDS = 1.0
_REMINDER_SECONDS = 5.0
_STOP_SECONDS = 1.2
_FINISH_SECONDS = 10.0  # for the bots' time use, when no game is under way


@dataclass(eq=False)
class _Member:
    """One of Dask's workers. One that comes back, even at the same address, is a new member."""

    address: str
    threads: int
    key: str = field(default_factory=lambda: f"grabuge_run-{secrets.token_hex(16)}")
    release: str = ""  # once it has shown ours
    ready: bool = False
    problem: str = ""  # neither this nor `ready` is set while it is being checked
    listed_as_stopped: int = 0  # times in a row. Once is usual, as a worker starts or leaves.
    joining: Generator[Future[Any], Any, None] = field(init=False)
    batch_size: int = 2
    batches: dict[Future[Any], list[Job]] = field(default_factory=dict)

    @property
    def paused(self) -> bool:
        return self.listed_as_stopped >= 2

    @property
    def playing(self) -> bool:
        return self.ready and not self.paused


class DaskWorkers:
    """Every worker of a Dask cluster that has the arena's release, and can start its bots."""

    def __init__(self, client: DaskClient) -> None:
        self._client = client
        self._members: dict[str, _Member] = {}
        # Finished tasks, or None for a new list of workers. Only the client's thread puts them.
        self._answers: SimpleQueue[tuple[_Member, Future[Any]] | None] = SimpleQueue()
        self._events: list[Event] = []

    def start(self, config: WorkerConfig) -> None:
        """Get ready for jobs between these bots."""
        run_id, release = secrets.token_hex(16), loaded_release()
        snapshots = {}
        for name, bot in config.bots.items():
            assert bot.stored
            self._copies = Copies(bot.stored.copies)  # All of a run's are in one store.
            snapshots[name] = self._copies.load(bot.stored.snapshot)
        self._spec = RunSpec(run_id, release, config, snapshots)
        self._backlog = Backlog()
        self._begun = False  # whether the workers that were there at the start have all passed
        self._listing: Future[WorkerList] | None = None
        self._listing_age = _LISTING_SECONDS
        self._looked = time.monotonic()
        self._reminder = self._looked + _REMINDER_SECONDS  # when to say who holds up the start
        self._without_workers = 0.0  # seconds

    def needs_job(self) -> bool:
        """Whether the games that are waiting would fill fewer batches than the workers can hold."""
        room = sum(
            (BATCHES_PER_THREAD * member.threads - len(member.batches)) * member.batch_size
            for member in self._members.values()
            if member.playing
        )
        return self._backlog.waiting < max(room, 1)

    def submit(self, job: Job, later: int) -> None:
        """Take a job, after which at most `later` games will come."""
        self._backlog.add(job, later)

    def receive(self) -> list[Event]:
        """Send out the games that are waiting, and give the events since the last call."""
        if self._begun or self._begin():
            self._hand_out()
        self._update_members()
        with contextlib.suppress(Empty):
            self._handle(self._answers.get(timeout=_TICK))
        self._check_connection()
        for _ in range(self._answers.qsize()):
            self._handle(self._answers.get())
        events, self._events = self._events, []
        return events

    def _expect(self, member: _Member, task: Future[Any]) -> None:
        task.add_done_callback(lambda _: self._answers.put((member, task)))

    def _handle(self, finished: tuple[_Member, Future[Any]] | None) -> None:
        if finished is None or self._members.get(finished[0].address) is not finished[0]:
            return
        member, task = finished
        if member.ready and task not in member.batches:  # It was taken back at a pause.
            return
        self._check_connection()
        error = None if task.cancelled() else task.exception()
        answer = None if task.cancelled() else _explain(error) if error else task.result()
        if answer is None:  # Dask has lost the task, or the worker has closed the run.
            self._lose(member)
        elif isinstance(answer, Failure):
            if member.ready:
                raise GrabugeError(f"on worker {member.address}: {answer.text}")
            self._refuse(member, answer.text)
        elif member.ready:
            self._take_result(member, member.batches.pop(task), answer)
        else:
            with contextlib.suppress(StopIteration):
                self._expect(member, member.joining.send(answer))

    def _join(self, member: _Member) -> Generator[Future[Any], Any, None]:
        """The tasks that make a new member ready. Each one's answer is sent back in."""
        submit, key = partial(self._client.submit, member.address), member.key
        if (release := (yield submit(loaded_release, keep_as=key))) != self._spec.release:
            self._refuse(member, f"it runs Grabuge {release}")
            return
        member.release = release
        if lacking := (yield submit(open_run, key, self._spec)):
            log.debug(f"Worker {member.address} fetches {counted(len(lacking), 'file')}")
            for pieces in _supplies(self._copies, lacking):
                yield submit(call, key, RemoteRun.receive, pieces)
        yield submit(call, key, RemoteRun.check)
        member.ready = True
        level = logging.INFO if self._begun else logging.DEBUG
        log.log(level, f"Worker {member.address} has joined")

    def _check_connection(self) -> None:
        if not self._client.connected:
            raise self._scheduler_lost("the connection closed")

    def _scheduler_lost(self, why: str) -> GrabugeError:
        return GrabugeError(
            f"lost the scheduler at {self._client.address}: {why}. The stored games are whole"
        )

    def _update_members(self) -> None:
        before, self._looked = self._looked, time.monotonic()
        # A longer gap means that we were suspended, which says nothing about the cluster.
        seconds = min(self._looked - before, 1.0)
        self._listing_age += seconds
        if self._listing is None:
            if self._listing_age >= _LISTING_SECONDS:
                self._listing, self._listing_age = self._client.workers(), 0.0
                self._listing.add_done_callback(lambda _: self._answers.put(None))
        elif self._listing.done():
            listing, self._listing = self._listing, None
            if listing.cancelled() or listing.exception():
                raise self._scheduler_lost("the connection closed")
            self._set_members(listing.result())
        elif self._listing_age > self._client.patience:
            raise self._scheduler_lost(f"no answer for {self._client.patience:g} s")
        if self._without_workers:
            self._without_workers += seconds

    def _set_members(self, listed: WorkerList) -> None:
        threads = listed.threads
        for member in [x for x in self._members.values() if x.address not in threads]:
            self._lose(member)
        for address in sorted(threads.keys() - self._members.keys()):
            self._members[address] = member = _Member(address, threads[address])
            member.joining = self._join(member)
            self._expect(member, next(member.joining))
        members, patience = self._members.values(), self._client.patience
        for member in members:
            self._set_running(member, member.address in listed.running)
        if any(not (member.problem or member.paused) for member in members):
            self._without_workers = 0.0
        elif not self._begun and any(member.problem for member in members):
            pass  # `_begin` says what is wrong with them.
        elif not self._without_workers:
            self._without_workers = _TICK
            self._client.request_worker()
            log.info(f"No worker can play yet: waiting up to {patience:g} s for one")
        elif self._without_workers > patience:
            raise GrabugeError(
                f"the scheduler at {self._client.address} has had no worker that can play for"
                f" {patience:g} s: start some with `dask worker`, and run again"
            )

    def _set_running(self, member: _Member, running: bool) -> None:
        was_paused = member.paused
        member.listed_as_stopped = 0 if running else member.listed_as_stopped + 1
        if was_paused and running:
            log.info(f"Worker {member.address} is no longer paused")
        elif member.paused and not was_paused:
            log.warning(
                f"Dask has paused worker {member.address}, as it does when one is short of memory:"
                " its games go to the others"
            )
            while member.batches:
                task, batch = member.batches.popitem()
                task.cancel()
                self._backlog.take_back(batch)

    def _refuse(self, member: _Member, problem: str) -> None:
        if not member.release:
            problem += (
                f". Install the arena's release, {self._spec.release}, and restart the worker"
            )
        member.problem = problem
        if self._begun:
            log.warning(
                f"a new worker gets no game, because\n{_refusals({member.address: problem})}"
            )

    def _begin(self) -> bool:
        """Whether all the workers that are there at the start have passed, or are paused."""
        members = [x for x in self._members.values() if x.problem or not x.paused]
        waiting = [member.address for member in members if not (member.ready or member.problem)]
        if waiting and time.monotonic() > self._reminder:
            self._reminder = time.monotonic() + 12 * _REMINDER_SECONDS
            log.info(f"Waiting for {_some_workers(waiting)} to fetch, build and try the bots")
        if waiting or not members:
            return False
        if refused := {member.address: member.problem for member in members if member.problem}:
            raise GrabugeError(f"no game was played, because\n{_refusals(refused)}")
        log.info(
            f"Workers with the same release and bots: {len(members)}."
            f" Games at a time: {self._threads()}"
        )
        self._begun = True
        return True

    def _threads(self) -> int:
        return sum(member.threads for member in self._members.values() if member.playing) or 1

    def _batch_seconds(self) -> float:
        return max(_BATCH_SECONDS, self._threads() / _BATCHES_A_SECOND)

    def _batch_size(self, member: _Member) -> int:
        """Batches shrink toward the end, so that all the workers finish together."""
        share = self._backlog.left // (BATCHES_PER_THREAD * self._threads())
        return min(member.batch_size, max(share, member.batch_size // 8, 1))

    def _hand_out(self) -> None:
        most_seconds = 2 * self._batch_seconds()
        # Every thread gets its first batch before any gets a second.
        for depth in range(1, BATCHES_PER_THREAD + 1):
            for member in self._members.values():
                while member.playing and len(member.batches) < depth * member.threads:
                    if not (batch := self._backlog.take_batch(self._batch_size(member))):
                        return
                    first, last = batch[0].games[0][0], batch[-1].games[-1][0]
                    log.debug("Worker %s plays %s to %s", member.address, first, last)
                    task = self._client.submit(
                        member.address, call, member.key, RemoteRun.play, batch, most_seconds
                    )
                    member.batches[task] = batch
                    self._expect(member, task)

    def _take_result(self, member: _Member, batch: list[Job], result: BatchResult) -> None:
        self._events += result.events
        self._backlog.take_back(batch, result.events)
        games = sum(isinstance(event, FinishedGame) for event in result.events)
        in_time = int(games * self._batch_seconds() / max(result.seconds, 1e-6))
        member.batch_size = max(1, min(in_time, 4 * member.batch_size, MAX_BATCH))

    def _lose(self, member: _Member) -> None:
        del self._members[member.address]
        self._client.release(member.address)
        if member.ready:
            log.error(f"Worker {member.address} is lost: its games will be played again")
        batches = list(member.batches.values())
        for batch in reversed(batches):
            self._backlog.take_back(batch)
        if batches:
            self._backlog.count_loss(batches[0][0])

    def cancel(self, matches: Collection[str]) -> None:
        """Send no more games of these matches. The batches under way are short."""
        self._backlog.cancel(matches)

    def stop(self) -> list[Event]:
        """Abandon unfinished games, end every bot, and give the events that were still to come."""
        members, self._members = self._members.values(), {}
        events, self._events = self._events, []
        answers = [task for member in members for task in member.batches]
        if self._client.connected:
            seconds = _STOP_SECONDS if answers else _FINISH_SECONDS
            answers += [
                self._client.interrupt(member.address, close_run, member.key)
                for member in members
                if member.ready
            ]
            wait(answers, seconds)
            for address in (ANY_WORKER, *(member.address for member in members)):
                self._client.release(address)
        for answer in answers:
            returned = answer.done() and not answer.cancelled() and not answer.exception()
            if returned and isinstance(result := answer.result(), BatchResult):
                events += result.events
        return events


def _supplies(copies: Copies, digests: Collection[str]) -> Iterator[list[Piece]]:
    """These stored files, in lists of pieces that are each small enough for one task."""
    pieces, room = list[Piece](), _SUPPLY_BYTES
    for digest in digests:
        with open(copies.file_path(digest), "rb") as file:
            while len(data := file.read(room)) == room:
                yield [*pieces, Piece(data, last=False)]
                pieces, room = [], _SUPPLY_BYTES
        pieces.append(Piece(data, last=True))
        room -= len(data)
    yield pieces


def _explain(error: BaseException) -> Failure:
    """Why a task failed."""
    if isinstance(error, ImportError):
        return Failure(printable(f"Grabuge is missing there, or can't be imported ({error})"))
    return Failure(printable(f"a task failed with {error!r}"))


def _refusals(problems: Mapping[str, str]) -> str:
    """Each of the workers' problems once, with those that have it."""
    addresses: dict[str, list[str]] = {}
    for address, problem in problems.items():
        addresses.setdefault(problem, []).append(address)
    return "\n".join(
        f"{_some_workers(alike)} can't play:\n{indent(problem, '  ')}"
        for problem, alike in addresses.items()
    )


def _some_workers(addresses: Sequence[str]) -> str:
    """A list of workers, cut short."""
    first, *rest = addresses
    return f"worker {first} and {len(rest)} more" if rest else f"worker {first}"
