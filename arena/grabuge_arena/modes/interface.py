"""What the arena needs of a pairing."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from grabuge_arena.config.spec import Sides
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId, Job, Match
from grabuge_arena.workers.events import StartFailed
from grabuge_protocol.wire.options import Option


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


@runtime_checkable
class TrialPairing(Pairing, Protocol):
    """A pairing that chooses the bots' options, and plays each choice as a match of its own.

    A bot may fail at some values and play at others, so the arena benches none.
    """

    trial_deals: int  # the most that it plays apart from the matches that it chose

    def read_options(self, declared: Mapping[str, Mapping[str, Option]]) -> None:
        """Take the options that each bot declares, before any other call. Raises GrabugeError."""

    def see_start_failure(self, failure: StartFailed) -> None:
        """Take this in place of a deal's results. Raises GrabugeError if it ends the run."""

    def has_abandoned(self, match: str) -> bool:
        """Whether it wants no more games of the match with this key."""
