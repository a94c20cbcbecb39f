"""The pairing of `tune`: the search's trials, then a match of its result against the start."""

import json
import logging
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grabuge_arena.config.dates import duration
from grabuge_arena.config.spec import BotSpec, Sides
from grabuge_arena.modes.interface import Progress
from grabuge_arena.modes.tune.model import Outcome, Point
from grabuge_arena.modes.tune.parameters import choose_parameters
from grabuge_arena.modes.tune.search import Search, Trial
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import LEGS, MAX_JOB_DEALS, SEED_BITS, GameId, Job, Match, make_job
from grabuge_arena.workers.events import StartFailed
from grabuge_protocol import GrabugeError
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.text import printable
from grabuge_protocol.wire.options import Option, OptionValue, format_value, match_name, parse_value

log = logging.getLogger(__name__)

TRIAL_STREAK = 4  # forfeits in a row, which end a trial
MATCH_STREAK = 20  # and the last match


@dataclass
class Tally:
    """The results so far of a trial, or of the last match."""

    match: Match
    deals: int
    points: tuple[Point, Point | None]  # each side's. None is a bot that keeps its own options.
    patience: int  # the forfeits in a row that end it
    scores: list[int] = field(default_factory=list)  # 2 for each win of the first side, 1 a draw
    forfeits: list[tuple[int, Summary]] = field(default_factory=list)  # with the side at fault
    streak: list[int] = field(default_factory=list)  # the sides at fault in the last games
    start_failure: tuple[int, str] | None = None  # the side, and the cause

    @property
    def deal_scores(self) -> list[int]:
        """The first side's score in each deal, from 0 to 4."""
        return list(map(sum, zip(self.scores[::2], self.scores[1::2], strict=True)))

    @property
    def failed(self) -> set[int]:
        """The sides that keep it from being played out."""
        if self.start_failure:
            return {self.start_failure[0]}
        return set(self.streak) if len(self.streak) >= self.patience else set()

    @property
    def over(self) -> bool:
        """Whether it wants no more games."""
        return len(self.scores) == len(LEGS) * self.deals or bool(self.failed)

    def trial(self) -> Trial:
        """What the search learns from it. A side that failed loses the deals that were left."""
        failed = {side: point for side in sorted(self.failed) if (point := self.points[side])}
        scores = self.deal_scores
        if failed:
            scores += [2 + 2 * (1 in failed) - 2 * (0 in failed)] * (self.deals - len(scores))
        return Trial(Outcome(*self.points, scores), tuple(failed.values()))


class TuningPairing:
    """Each trial is a match whose key follows from its values, so no game counts for others."""

    command = "tune"

    search: Search
    given: dict[str, OptionValue]  # the options that the bot is set to, by their declared names

    def __init__(
        self, bots: Sequence[BotSpec], side_size: int, wanted: Sequence[str], deals: int
    ) -> None:
        """`bots` are the bot, a copy of it, and perhaps an opponent. `wanted` is `param=`."""
        self._bots, self._side_size, self._wanted = bots, side_size, wanted
        self.trial_deals, self.deals = deals, max(deals // 5, min(deals, 50))
        self.terms: Mapping[str, Any] = {
            "deals": deals,
            "param": " ".join(sorted(wanted)) or "every number",
            "against": bots[2].name if bots[2:] else "itself",
        }
        self.trials: list[Tally] = []
        self.last_match: Tally | None = None
        # The bot's options in the games of the last match that are stored, if any are.
        self.stored_options: Mapping[str, str] | None = None
        self._tallies: dict[str, Tally] = {}
        self._deals_over = 0
        self._warned = False

    @property
    def finished(self) -> bool:
        """Whether the last match is over."""
        return self.last_match is not None and self.last_match.over

    def read_options(self, declared: Mapping[str, Mapping[str, Option]]) -> None:
        """Choose the options to tune."""
        bot = self._bots[0]
        options = declared[bot.name]
        given = {match_name(x, tuple(options)) or x: text for x, text in bot.options.items()}
        self.given = {name: parse_value(options[name], text) for name, text in given.items()}
        parameters = choose_parameters(bot.name, options, given, self._wanted)
        self.search = Search(parameters, self.trial_deals)

    def choose(self, ready: Sequence[str], stored: Sequence[Sides]) -> list[Sides]:
        """The bot against its copy, and against the opponent if there is one."""
        first, *others = ((bot.name,) * self._side_size for bot in self._bots)
        return [(first, other) for other in others]

    def jobs(self, matches: Sequence[Match], suspended: Container[str]) -> Iterator[Job | None]:
        """A job for each trial, and then those of the last match."""
        search, base = self.search, matches[-1]
        for number, deals in enumerate(search.sizes):
            while not (drawn := search.draw(number, base.seed)):
                yield None
            points = drawn if len(matches) == 1 else (drawn[0], None)
            match = self._at(base, points)
            label = f"trial {number} {base.key} {json.dumps(match.versions)}"
            match = match._replace(
                key=f"{derive(base.seed, label, 56):014x}", seed=derive(base.seed, label, SEED_BITS)
            )
            self.trials.append(Tally(match, deals, points, TRIAL_STREAK))
            yield from self._jobs_of(self.trials[-1], deals)
        while len(search.trials) < len(self.trials):
            yield None
        points = search.conclude()[1], None
        if self.stored_options not in (None, self._options(points[0])):
            raise GrabugeError(
                "the search has ended at other values than those of the stored match against the"
                " start, as it may if the opponent has changed or the bot fails at random."
                " Start again with `fresh=True`"
            )
        self.last_match = Tally(self._at(matches[0], points), self.deals, points, MATCH_STREAK)
        yield from self._jobs_of(self.last_match, max(MAX_JOB_DEALS, search.sizes[0]))

    def _options(self, point: Point) -> dict[str, str]:
        names = (parameter.name for parameter in self.search.parameters)
        options = self.given | dict(zip(names, self.search.values(point), strict=True))
        return {name: format_value(value) for name, value in options.items()}

    def _at(self, match: Match, points: Sequence[Point | None]) -> Match:
        versions = (
            version._replace(options=tuple(self._options(point).items())) if point else version
            for version, point in zip(match.versions, points, strict=True)
        )
        return match._replace(versions=tuple(versions))

    def _jobs_of(self, tally: Tally, size: int) -> Iterator[Job]:
        self._tallies[tally.match.key] = tally
        for first in range(1, tally.deals + 1, size):
            if not tally.over:
                yield make_job(tally.match, range(first, min(first + size, tally.deals + 1)))

    def see(self, game_id: GameId, game: Summary) -> None:
        """Count a game. The first side is team 0 in leg 0, and team 1 in leg 1."""
        tally = self._tallies[game_id.match]
        tally.scores.append(1 if game.winner is None else 2 * (game.winner == game_id.leg))
        if game.offender is None:
            tally.streak.clear()
        else:
            tally.streak.append((game.offender + game_id.leg) % 2)
            tally.forfeits.append((tally.streak[-1], game))
        if game_id.leg == LEGS[-1]:
            self._close_if_over(tally)

    def see_start_failure(self, failure: StartFailed) -> None:
        """End its trial or match, or the run if no choice of values is to blame."""
        tally = self._tallies[failure.game.match]
        side = int(failure.bot != self._bots[0].name)
        if failure.edited or (tally.points[side] is None and tally is not self.last_match):
            raise GrabugeError(f'bot "{failure.bot}" can\'t go on: {failure.cause}')
        # Which of the two copies had these values is of no interest.
        tally.start_failure = (
            side,
            failure.cause.replace(f'"{failure.bot}"', f'"{self._bots[0].name}"', 1),
        )
        self._close_if_over(tally)

    def _close_if_over(self, tally: Tally) -> None:
        if not tally.over or tally is self.last_match:
            return
        self.search.trials.append(trial := tally.trial())
        self._deals_over += tally.deals
        if trial.failed and not self._warned:
            self._warned = True
            values = self.search.describe(trial.failed[0])
            log.warning(f"the bot fails with {values}. The search goes on, and avoids such values")

    def has_abandoned(self, match: str) -> bool:
        """Whether a side has failed in it."""
        return bool(self._tallies[match].failed)

    def describe(self, progress: Progress) -> str:
        """The deals that are over, the time left, and the best values so far."""
        if self.last_match:
            done = len(self.last_match.scores) // len(LEGS)
            state, left = f"Against the start: {done:,} of {self.deals:,} deals", self.deals - done
        else:
            state = f"Searching: {self._deals_over:,} of {self.trial_deals:,} deals"
            left = self.trial_deals - self._deals_over + self.deals
        if progress.rate:
            state += f", {duration(len(LEGS) * left / progress.rate)} left"
        best = self.search.history[max(self.search.history)]
        return printable(f"{state}. {self.search.describe(best)}")
