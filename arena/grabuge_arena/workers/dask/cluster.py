"""A cluster's workers as the runner sees them: checked as they come, fed, and missed as they go."""

import contextlib
import os
import secrets
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.league.work.cluster.release import loaded_release
from grabuge_arena.schedule import Job
from grabuge_arena.workers.dask.backlog import Backlog
from grabuge_arena.workers.dask.client import DaskClient
from grabuge_arena.workers.dask.preflight import RunSpec
from grabuge_arena.workers.dask.refusals import Failure, explain, refusals, some_workers
from grabuge_arena.workers.dask.remote import (
    Report,
    close_run,
    open_run,
    play_batch,
)
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_protocol import GrabugeError

BATCHES_PER_THREAD = 2  # one to play, and one at hand while its report travels
MAX_BATCH = 1000  # games
_BATCH_SECONDS = 2.0  # long beside a task's cost, and short beside a user's wait
_BATCHES_A_SECOND = 50  # from the whole cluster: a larger one gets longer batches
_TICK = 0.2
_ROSTER_SECONDS = 1.0
_REMINDER_SECONDS = 5.0
_STOP_SECONDS = 1.2
_FINISH_SECONDS = 10.0  # for the bots' time use, when nobody is waiting on Ctrl-C


@dataclass(eq=False)
class _Member:
    """One of Dask's workers. One that comes back, even at the same address, is a new member."""

    address: str
    threads: int
    anchor: str = field(default_factory=lambda: f"grabuge_anchor-{secrets.token_hex(16)}")
    fit: bool = False
    problem: str = ""  # neither this nor `fit` is set while it is being checked
    batch_size: int = 2
    batches: dict[Future[Any], list[Job]] = field(default_factory=dict)


class DaskWorkers:
    """Every worker of a Dask cluster that shows the arena's release and bots."""

    def __init__(
        self, link: DaskClient, home: Path, private: Sequence[Path], tell: Callable[[str], None]
    ) -> None:
        """`home` is the league's folder, and `private` what no fingerprint takes in."""
        self._link, self._tell = link, tell
        self._order_for = partial(
            RunSpec,
            secrets.token_hex(16),
            loaded_release(),
            home=Path(os.path.realpath(home)),
            private=tuple(Path(os.path.realpath(path)) for path in private),
        )
        self._members: dict[str, _Member] = {}
        self._backlog = Backlog(iter(()), 0)
        self._answers: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._events: list[Event] = []
        self._begun = self._finished = False
        self._roster: Future[dict[str, int]] | None = None
        self._roster_age = 0.0
        self._reminder = 0.0  # when next to say which checks hold up the start
        self._deserted = 0.0  # seconds without a worker that could play

    def size(self) -> int:
        """How many games it plays at a time."""
        return sum(member.threads for member in self._members.values() if member.fit) or 1

    def play(
        self, config: WorkerConfig, jobs: Iterator[Job], games: int
    ) -> Generator[list[Event], None, None]:
        """Play the jobs, and give the events as they come."""
        order = self._order_for(config=config)
        self._backlog = Backlog(jobs, games)
        now = time.monotonic()
        self._reminder = now + _REMINDER_SECONDS
        self._call_roll(order, _ROSTER_SECONDS)
        while True:
            self._hear()
            before, now = now, time.monotonic()
            # A longer gap means that we were suspended, which says nothing about the cluster.
            self._call_roll(order, min(now - before, 1.0))
            events, self._events = self._events, []
            yield events
            if self._begun or self._begin():
                self._feed()
                if not any(member.batches for member in self._members.values()):
                    if not (waiting := self._backlog.take(1)):
                        self._finished = True
                        return
                    self._backlog.take_back(waiting)

    def _hear(self) -> None:
        with contextlib.suppress(Empty):
            self._answers.get(timeout=_TICK)()
        self._check_link()
        for _ in range(self._answers.qsize()):
            self._answers.get()()

    def _expect(
        self, member: _Member, answer: Future[Any], handle: Callable[[_Member, Any], None]
    ) -> None:
        """Have this thread handle the answer. A task that raised gives the error's text."""

        def deliver() -> None:
            if self._members.get(member.address) is not member:
                return
            self._check_link()
            error = None if answer.cancelled() else answer.exception()
            if answer.cancelled() or not (error or answer.result()):
                self._lose(member)
            else:
                handle(member, explain(error) if error else answer.result())

        answer.add_done_callback(lambda _: self._answers.put(deliver))

    def _check_link(self) -> None:
        if not self._link.connected:
            raise self._scheduler_lost("the connection closed")

    def _scheduler_lost(self, why: str) -> GrabugeError:
        return GrabugeError(
            f"lost the scheduler at {self._link.address}: {why}. The stored games are whole"
        )

    def _call_roll(self, order: RunSpec, seconds: float) -> None:
        self._roster_age += seconds
        if self._roster is None:
            if self._roster_age >= _ROSTER_SECONDS:
                self._roster, self._roster_age = self._link.roster(), 0.0
                self._roster.add_done_callback(lambda _: self._answers.put(lambda: None))
        elif self._roster.done():
            roster, self._roster = self._roster, None
            if roster.cancelled() or roster.exception():
                raise self._scheduler_lost("the connection closed")
            self._enrol(roster.result(), order)
        elif self._roster_age > self._link.patience:
            raise self._scheduler_lost(f"no answer for {self._link.patience:g} s")
        if self._deserted:
            self._deserted += seconds

    def _enrol(self, roster: dict[str, int], order: RunSpec) -> None:
        for member in [x for x in self._members.values() if x.address not in roster]:
            self._lose(member)
        for address in sorted(roster.keys() - self._members.keys()):
            self._members[address] = member = _Member(address, roster[address])
            release = self._link.submit(address, loaded_release, anchor=member.anchor)
            self._expect(member, release, partial(self._hear_release, order))
        if any(not member.problem for member in self._members.values()):
            self._deserted = 0.0
        elif self._members and not self._begun:
            pass  # `_begin` says what is wrong with them.
        elif not self._deserted:
            self._deserted = _TICK
            self._tell(f"No worker can play yet: waiting up to {self._link.patience:g} s for one")
        elif self._deserted > self._link.patience:
            raise GrabugeError(
                f"the scheduler at {self._link.address} has had no worker that can play for"
                f" {self._link.patience:g} s: start some with `dask worker`, and run again"
            )

    def _hear_release(self, order: RunSpec, member: _Member, release: str) -> None:
        if release == order.release:
            verdict = self._link.submit(member.address, open_run, member.anchor, order)
            self._expect(member, verdict, self._hear_verdict)
            return
        found = release if isinstance(release, Failure) else f"it runs Grabuge {release}"
        advice = f"Install the arena's release, {order.release}, and restart the worker"
        self._hear_verdict(member, f"{found}. {advice}")

    def _hear_verdict(self, member: _Member, verdict: bool | str) -> None:
        if isinstance(verdict, str):
            member.problem = verdict
            if self._begun:
                text = refusals({member.address: verdict})
                self._tell(f"Warning: a new worker gets no game, because\n{text}")
        else:
            member.fit = True
            if self._begun:
                self._tell(f"Worker {member.address} has joined")

    def _begin(self) -> bool:
        """Whether all the workers that are there at the start have passed."""
        members = self._members.values()
        waiting = [member.address for member in members if not (member.fit or member.problem)]
        if waiting and time.monotonic() > self._reminder:
            self._reminder = time.monotonic() + 12 * _REMINDER_SECONDS
            self._tell(f"Waiting for {some_workers(waiting)} to build and check the bots")
        if waiting or not members:
            return False
        if refused := {member.address: member.problem for member in members if member.problem}:
            raise GrabugeError(f"no game was played, because\n{refusals(refused)}")
        self._tell(
            f"Workers with the same release and bots: {len(members)}."
            f" Games at a time: {self.size()}"
        )
        self._begun = True
        return True

    def _batch_seconds(self) -> float:
        return max(_BATCH_SECONDS, self.size() / _BATCHES_A_SECOND)

    def _batch_size(self, member: _Member) -> int:
        """Batches shrink toward the end, so that all the workers finish together."""
        share = self._backlog.games // (BATCHES_PER_THREAD * self.size())
        return min(member.batch_size, max(share, member.batch_size // 8, 1))

    def _feed(self) -> None:
        most_seconds = 2 * self._batch_seconds()
        # Every thread gets its first batch before any gets a second.
        for depth in range(1, BATCHES_PER_THREAD + 1):
            for member in self._members.values():
                while member.fit and len(member.batches) < depth * member.threads:
                    if not (batch := self._backlog.take(self._batch_size(member))):
                        return
                    report = self._link.submit(
                        member.address, play_batch, member.anchor, batch, most_seconds
                    )
                    member.batches[report] = batch
                    self._expect(member, report, partial(self._hear_report, report))

    def _hear_report(self, task: Future[Any], member: _Member, report: Report | str) -> None:
        if isinstance(report, str):
            raise GrabugeError(f"on worker {member.address}: {report}")
        self._events += report.events
        self._backlog.take_back(member.batches.pop(task), report.events)
        games = sum(isinstance(event, FinishedGame) for event in report.events)
        fitting = int(games * self._batch_seconds() / max(report.seconds, 1e-6))
        member.batch_size = max(1, min(fitting, 4 * member.batch_size, MAX_BATCH))

    def _lose(self, member: _Member) -> None:
        del self._members[member.address]
        self._link.release(member.address)
        if member.fit:
            self._tell(f"Worker {member.address} is lost: its games will be played again")
        for batch in reversed(member.batches.values()):
            self._backlog.take_back(batch)
        if member.batches:
            self._backlog.count_loss(next(iter(member.batches.values())))

    def drop(self, bot: str) -> None:
        """Send no more games in which `bot` plays. The batches under way are short."""
        self._backlog.drop(bot)

    def stop(self) -> list[Event]:
        """Abandon unfinished games, end every bot, and give the events that were still to come."""
        members, self._members = self._members.values(), {}
        events, self._events = self._events, []
        answers = [report for member in members for report in member.batches]
        if self._link.connected:
            answers += [
                self._link.interrupt(member.address, close_run, member.anchor)
                for member in members
                if member.fit
            ]
            wait(answers, _FINISH_SECONDS if self._finished else _STOP_SECONDS)
        for answer in answers:
            if answer.done() and not answer.cancelled() and not answer.exception():
                last = answer.result()
                if isinstance(last, Report | list):
                    events += last.events if isinstance(last, Report) else last
        return events
