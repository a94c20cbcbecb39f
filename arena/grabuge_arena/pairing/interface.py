"""What the arena needs of a pairing."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from grabuge_arena.config.spec import Sides
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId, Job, Match


class Progress(NamedTuple):
    """How far a run has come."""

    stored: int  # games
    total: int  # the most that there can be
    rate: float  # games a second in this run


class Pairing(Protocol):
    """Decides what to play: it gives jobs, and sees their results.

    It sees the games in the order in which it gave them out, whichever finishes first, and so it
    decides the same at any concurrency. It knows nothing of the store: it gives its jobs from the
    start in every run, and the arena answers with the stored result of any game that has one.
    """

    command: str  # the command whose results these are
    deals: int  # the most for one match
    terms: Mapping[str, Any]  # its own settings, as JSON, which must be the same to resume

    @property
    def finished(self) -> bool:
        """Whether it has seen enough. The games still under way are then abandoned."""

    def choose(self, ready: Sequence[str], stored: Sequence[Sides]) -> list[Sides]:
        """Who plays whom, given the bots that can play and the matches of earlier runs."""

    def jobs(self, matches: Sequence[Match], suspended: Container[str]) -> Iterator[Job | None]:
        """Jobs of whole deals, made as they are asked for. None means that it awaits results.

        `suspended` holds the keys of the matches that get no more jobs, and grows meanwhile.
        """

    def see(self, game_id: GameId, game: Summary) -> None:
        """Take the next result."""

    def describe(self, progress: Progress) -> str:
        """A line that says how far it has come."""
