"""The interface between a run and a way of playing."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.events import StartFailed
from grabuge_arena.progress import Progress
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.benching import Benching
from grabuge_arena.schedule import (
    LEGS,
    BotVersion,
    GameId,
    Job,
    Match,
    in_rounds,
)
from grabuge_arena.store import Store
from grabuge_protocol.wire.options import Option

Ready = Mapping[str, Mapping[str, Option]]  # each bot that can play, with the options it declares


class Context(NamedTuple):
    """What a run has settled before its first game."""

    store: Store
    matches: Sequence[Match]  # those that the mode chose
    versions: Mapping[str, BotVersion]
    benching: Benching


class Size(NamedTuple):
    """How many games a mode has at the most, and how many of them are stored."""

    total: int
    stored: int


class PlayedGame(NamedTuple):
    """A stored game."""

    id: GameId
    summary: Summary
    new: bool  # whether this run played it
    luck: float | None = None  # team 0's, if it was measured

    @property
    def points(self) -> int:
        """The first side's: 2 for a win and 1 for a draw. It is team 0 in leg 0, and 1 in leg 1."""
        winner = self.summary.winner
        return 1 if winner is None else 2 * (winner == self.id.leg)


class PlayedDeal(NamedTuple):
    """A deal, and those of its games that are stored."""

    job: Job  # for just this deal
    games: list[PlayedGame]
    failure: StartFailed | None = None  # which keeps it from being completed

    @property
    def score(self) -> float:
        """The first side's in a complete deal, from 0 for two losses to 1 for two wins."""
        return sum(game.points for game in self.games) / 4

    @property
    def luck(self) -> float | None:
        """What the cards added to that score, if it was measured."""
        first, second = (game.luck for game in self.games)
        return None if first is None or second is None else (first - second) / 2


class Mode(ABC):
    """A way of playing: it gives jobs, and sees their results.

    A run calls `choose`, `start`, and then `jobs` and `see`. The mode sees the deals in the order
    in which it gave them out, whichever finishes first, and so it decides the same at any
    concurrency. It gives its jobs from the beginning in every run. The run answers with the stored
    result of any game that has one, which is all that resuming takes.
    """

    command: str  # the command whose results these are. A store holds those of only one
    deals: int  # the most for one of the chosen matches
    terms: Mapping[str, Any] = MappingProxyType({})  # settings that must be the same to resume
    run_settings: Mapping[str, Any] = MappingProxyType({})  # those that may differ, to be stored
    is_league = False  # whether it plays a league file's own bots, into that league's results
    measures_luck = False  # whether workers work out the luck of each game's cards
    settled: bool | None = None  # once a mode that seeks an order has ended: whether it found one
    benches = True  # whether a bot that keeps failing is kept from its other games
    open_ended = False  # whether it goes on to other matches and deals than the chosen ones

    @abstractmethod
    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """Who plays whom, given the matches of earlier runs. Raises GrabugeError to refuse."""

    def start(self, context: Context) -> Size:
        """Get ready to give jobs. It is called again if the playing is left and taken up again."""
        self.context = context
        return schedule_size(context.store, context.matches, self.deals)

    def jobs(self, matches: Sequence[Match], closed: Container[str]) -> Iterator[Job | None]:
        """Jobs of whole deals, made as they are asked for. None means that it awaits results.

        `closed` holds the keys of the matches that must get no more jobs, and grows meanwhile.
        By default the matches take turns, with a few deals each, until they have all `deals`.
        """
        return in_rounds(matches, self.deals, closed)

    def see(self, deal: PlayedDeal) -> Collection[str]:
        """Take the next deal. Gives the keys of any matches of which it wants no more games.

        A deal with a `failure` may lack games, and closes its match whatever is given.
        """
        return ()

    @property
    def finished(self) -> bool:
        """Whether it has seen enough. The games still under way are then abandoned."""
        return False

    def describe(self, progress: Progress) -> str:
        """A line that says how far it has come."""
        return str(progress)

    def verdict(self) -> str:
        """What to say below the standings once it has ended, if anything."""
        return ""

    def json_keys(self, games: int) -> dict[str, Any]:
        """Likewise, the keys to add to the standings' JSON. `games` is how many it had."""
        return {}


def schedule_size(store: Store, matches: Sequence[Match], deals: int) -> Size:
    """The size of these matches, with this many deals each."""
    counts = store.games.counts(deals)
    return Size(len(matches) * deals * len(LEGS), sum(counts[match.key] for match in matches))
