"""The mode of `tune`: the search's trials, then a match of its result against the start."""

import json
import logging
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grabuge_arena.config.dates import duration
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.events import StartFailed
from grabuge_arena.modes.experiment import pure_sides, typed_values
from grabuge_arena.modes.tune.model import Duel, Point
from grabuge_arena.modes.tune.parameters import choose_parameters
from grabuge_arena.modes.tune.search import Search, Trial
from grabuge_arena.progress import Progress
from grabuge_arena.ratings.luck import Adjuster
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.mode import Context, Mode, PlayedDeal, Ready, Size, schedule_size
from grabuge_arena.schedule import LEGS, MAX_JOB_DEALS, SEED_BITS, Job, Match, batches, make_job
from grabuge_protocol import GrabugeError, read_record
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.text import printable
from grabuge_protocol.wire.options import OptionValue, format_value

log = logging.getLogger(__name__)

TRIAL_STREAK = 4  # forfeits in a row, which end a trial. A shorter one must forfeit every game.
MATCH_STREAK = 20  # and the last match


class Names(NamedTuple):
    """The bots of a search."""

    bot: str
    start: str  # its copy: the other side of a trial, and the starting values in the last match
    tuned: str  # the copy that has the tuned values in the last match, or else the bot itself
    opponents: Sequence[str]


@dataclass
class Scorecard:
    """The results so far of a trial, or of the last match."""

    match: Match
    deals: int
    points: tuple[Point, Point | None]  # each side's. None is a bot that keeps its own options.
    patience: int  # the forfeits in a row that end it
    opponent: int = 0  # which one, in a trial against one
    scores: list[float] = field(default_factory=list)  # the first side's in each deal, less luck
    forfeits: list[tuple[int, Summary]] = field(default_factory=list)  # with the side at fault
    streak: list[int] = field(default_factory=list)  # the sides at fault in the last games
    start_failure: tuple[int, str] | None = None  # the side, and the cause

    @property
    def failed(self) -> set[int]:
        """The sides that keep it from being played out."""
        if self.start_failure:
            return {self.start_failure[0]}
        return set(self.streak) if len(self.streak) >= self.patience else set()

    @property
    def over(self) -> bool:
        """Whether it wants no more games."""
        return len(self.scores) == self.deals or bool(self.failed)

    def trial(self) -> Trial:
        """What the search learns from it. A side that failed loses the deals that were left."""
        failed = {side: point for side in sorted(self.failed) if (point := self.points[side])}
        scores = [4 * score for score in self.scores]
        if failed:
            scores += [2 + 2 * (1 in failed) - 2 * (0 in failed)] * (self.deals - len(scores))
        return Trial(Duel(*self.points, scores, self.opponent), tuple(failed.values()))


class Tuning(Mode):
    """Each trial is a match whose key follows from its values, so no game counts for others."""

    command = "tune"
    benches = False  # A bot may fail at some values and play at others.

    search: Search
    given: dict[str, OptionValue]  # the options that the bot is set to, by their declared names

    def __init__(
        self, league: League, names: Names, wanted: Sequence[str], totals: Sequence[int]
    ) -> None:
        """`wanted` is `param=`, and `totals` are as in `Search`."""
        self._league, self._names, self._wanted, self._totals = league, names, wanted, totals
        self.trial_deals = deals = totals[-1]
        self.deals = max(deals // 5, min(deals, 50))
        self.run_settings = {"search_deals": deals}
        self.trials: list[Scorecard] = []
        self.last_match: Scorecard | None = None
        self._cards: dict[str, Scorecard] = {}
        self._adjuster = Adjuster()
        self._deals_over = 0
        self._warned = False

    @property
    def finished(self) -> bool:
        """Whether the last match is over."""
        return self.last_match is not None and self.last_match.over

    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """Choose the options to tune. The first match is the last to be played."""
        bot = self._league.bots[0]
        self.given = typed_values(bot.name, ready[bot.name], bot.options)
        self.declared = ready[bot.name]
        parameters = choose_parameters(bot.name, self.declared, self.given, self._wanted)
        self.search = Search(parameters, *self._totals)
        names = self._names
        rivals = [(names.bot, name) for name in names.opponents or [names.start]]
        pairs = dict.fromkeys([(names.tuned, names.start), *rivals])
        return [pure_sides(self._league, *pair) for pair in pairs]

    def start(self, context: Context) -> Size:
        """The last match, and the trials."""
        self.store = context.store
        total, stored = schedule_size(self.store, context.matches[:1], self.deals)
        return Size(total + len(LEGS) * self.trial_deals, stored)

    def jobs(self, matches: Sequence[Match], closed: Container[str]) -> Iterator[Job | None]:
        """A job for each trial, and then those of the last match."""
        search, bases = self.search, matches[-max(1, len(self._names.opponents)) :]
        for number, deals in enumerate(search.sizes):
            base = bases[turn := number % len(bases)]
            while not (drawn := search.draw(number, base.seed)):
                yield None
            points = (drawn[0], None) if self._names.opponents else drawn
            match = self._at(base, points)
            label = f"trial {number} {base.key} {json.dumps(match.versions)}"
            match = match._replace(
                key=f"{derive(base.seed, label, 56):014x}", seed=derive(base.seed, label, SEED_BITS)
            )
            patience = min(TRIAL_STREAK, len(LEGS) * deals)
            self.trials.append(Scorecard(match, deals, points, patience, turn))
            yield from self._jobs_of(self.trials[-1], deals)
        while len(search.trials) < len(self.trials):
            yield None
        points = search.conclude()[1], None
        if self._stored_options(matches[0]) not in (None, self._options(points[0])):
            raise GrabugeError(
                "the search has ended at other values than those of the stored match against the"
                " start, as it may if the opponent has changed or the bot fails at random."
                " Start again with `fresh=True`"
            )
        self.last_match = Scorecard(self._at(matches[0], points), self.deals, points, MATCH_STREAK)
        yield from self._jobs_of(self.last_match, max(MAX_JOB_DEALS, search.sizes[0]))

    def _stored_options(self, match: Match) -> dict[str, str] | None:
        """Those of the last match's first side, if an earlier run has begun that match."""
        games = self.store.games
        for game, _ in games.of_matches({match.key: match.bots}, games.last_record()):
            return dict(read_record(games.record(game) or b"").seats[game.leg].options)
        return None

    def _options(self, point: Point) -> dict[str, str]:
        options = self.given | self.search.options(point)
        return {name: format_value(value) for name, value in options.items()}

    def _at(self, match: Match, points: Sequence[Point | None]) -> Match:
        versions = (
            version._replace(options=tuple(self._options(point).items())) if point else version
            for version, point in zip(match.versions, points, strict=True)
        )
        return match._replace(versions=tuple(versions))

    def _jobs_of(self, card: Scorecard, size: int) -> Iterator[Job]:
        self._cards[card.match.key] = card
        yield from (make_job(card.match, x) for x in batches(card.deals, size) if not card.over)

    def see(self, deal: PlayedDeal) -> Collection[str]:
        """Count a deal, and end its trial or match if a side keeps failing."""
        card = self._cards[deal.job.match]
        if deal.failure:
            self._see_start_failure(card, deal.failure)
        else:
            card.scores.append(self._adjuster.score(deal.score, deal.luck))
            for game in deal.games:
                if game.summary.offender is None:
                    card.streak.clear()
                else:
                    card.streak.append((game.summary.offender + game.id.leg) % 2)
                    card.forfeits.append((card.streak[-1], game.summary))
        self._close_if_over(card)
        return [card.match.key] if card.failed else []

    def _see_start_failure(self, card: Scorecard, failure: StartFailed) -> None:
        """Raises GrabugeError if no choice of values is to blame."""
        side = int(failure.bot in card.match.sides[1])
        if failure.edited or (card.points[side] is None and card is not self.last_match):
            raise GrabugeError(f'bot "{failure.bot}" can\'t go on: {failure.cause}')
        # Which of the two copies had these values is of no interest.
        cause = failure.cause.replace(f'"{failure.bot}"', f'"{self._names.bot}"', 1)
        card.start_failure = side, cause

    def _close_if_over(self, card: Scorecard) -> None:
        if not card.over or card is self.last_match:
            return
        self.search.trials.append(trial := card.trial())
        self._deals_over += card.deals
        if trial.failed and not self._warned:
            self._warned = True
            values = self.search.describe(trial.failed[0])
            log.warning(f"the bot fails with {values}. The search goes on, and avoids such values")

    def describe(self, progress: Progress) -> str:
        """The deals that are over, the time left, and the best values so far."""
        if self.last_match:
            done = len(self.last_match.scores)
            state, left = f"Against the start: {done:,} of {self.deals:,} deals", self.deals - done
        else:
            state = f"Searching: {self._deals_over:,} of {self.trial_deals:,} deals"
            left = self.trial_deals - self._deals_over + self.deals
        if progress.rate:
            state += f", {duration(len(LEGS) * left / progress.rate)} left"
        best = self.search.history[max(self.search.history)]
        return printable(f"{state}. {self.search.describe(best)}")
