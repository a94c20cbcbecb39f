"""What the arena needs of any workers, and the messages between it and a worker process."""

import traceback
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_arena.events import Event
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.schedule import Job
from grabuge_protocol import GrabugeError


@dataclass(frozen=True)
class WorkerConfig:
    """The bots of a run, by name, and the settings that they play under. Plain data."""

    settings: GameSettings
    bots: Mapping[str, BotSpec]
    sandbox: Sandbox | None
    measures_luck: bool = False


class Setup(NamedTuple):
    """To the worker, first."""

    config: WorkerConfig
    capacity: int  # how many bot processes it may keep
    cores: set[int] | None  # those that it and its bots keep to


class Update(NamedTuple):
    """From the worker."""

    events: list[Event]
    job_done: bool = False


class Failure(NamedTuple):
    """Why a worker can't go on, in words for the user."""

    text: str

    @staticmethod
    def of(error: Exception) -> "Failure":
        """An error that we don't raise on purpose is our bug, and keeps its traceback."""
        if isinstance(error, GrabugeError):
            return Failure(str(error))
        if isinstance(error, OSError | MemoryError):
            why = "out of memory" if isinstance(error, MemoryError) else error
            return Failure(f"a worker can't go on: {why}. The stored games are whole")
        return Failure(
            "this is a bug in Grabuge, and no bot is to blame. The stored games are whole."
            " Please report it, with the worker's traceback:\n"
            + "".join(traceback.format_exception(error)).rstrip()
        )


class Workers(Protocol):
    """Something that plays jobs."""

    def start(self, config: WorkerConfig) -> None:
        """Get ready for jobs between these bots. It may be called again after `stop`."""

    def needs_job(self) -> bool:
        """Whether some worker would be idle without another job."""

    def submit(self, job: Job, later: int) -> None:
        """Take a job, after which at most `later` games will come."""

    def receive(self) -> list[Event]:
        """The events since the last call, after a wait of at most a fraction of a second.

        Games that a worker lost are played again, so one may come more than once.
        """

    def cancel(self, matches: Collection[str]) -> None:
        """Spend as little more time as it can on the matches with these keys."""

    def stop(self) -> list[Event]:
        """Abandon unfinished games, end every bot, and give the events that were still to come."""
