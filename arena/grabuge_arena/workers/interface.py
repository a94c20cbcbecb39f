"""What a worker must know before its first job, and what the runner needs of any workers."""

import os
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_arena.events import Event
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.schedule import Job
from grabuge_arena.versions.fingerprint import Fingerprint


@dataclass(frozen=True)
class WorkerConfig:
    """The bots of a run, by name, and the settings that they play under. Plain data."""

    settings: GameSettings
    bots: Mapping[str, BotSpec]
    fingerprints: Mapping[str, Fingerprint]
    sandbox: Sandbox | None


class Workers(Protocol):
    """Something that plays jobs."""

    def size(self) -> int:
        """How many games it plays at a time."""

    def play(
        self, config: WorkerConfig, jobs: Iterator[Job], games: int
    ) -> Generator[list[Event], None, None]:
        """Play the jobs, taking each only when it is needed, and give the events as they come.

        The jobs hold at most `games` games. It gives a list, perhaps empty, several times a
        second. A game may come more than once.
        """

    def drop(self, bot: str) -> None:
        """Spend as little more time as it can on the jobs under way in which `bot` plays."""

    def stop(self) -> list[Event]:
        """Abandon unfinished games, end every bot, and give the events that were still to come."""


def usable_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
