"""What passes between the arena and a local worker, beside a `Job` and a `Failure`."""

from typing import NamedTuple

from grabuge_arena.workers.events import Event
from grabuge_arena.workers.interface import WorkerConfig


class Setup(NamedTuple):
    """To the worker, first."""

    config: WorkerConfig
    capacity: int  # how many bot processes it may keep
    cores: set[int] | None  # those that it and its bots keep to


class Cancel:
    """To the worker: leave the present job, if there is one, after the game under way."""


class Update(NamedTuple):
    """From the worker."""

    events: list[Event]
    job_done: bool = False
