"""`sprt`: playing until a sequential test tells whether one bot is stronger than another."""

import logging
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Unpack

from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions
from grabuge_arena.config.settings import SETTINGS, checked
from grabuge_arena.config.spec import Sides
from grabuge_arena.entrants.cache import temporary_results
from grabuge_arena.modes.experiment import Setup, league_of, log_forfeits, open_run
from grabuge_arena.progress import Progress
from grabuge_arena.ratings.sprt import SequentialTest, Verdict
from grabuge_arena.referee.wording import with_clocks
from grabuge_arena.results.results import Results
from grabuge_arena.run.mode import Mode, PlayedDeal, Ready
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SprtResult:
    """What a sequential test found. Its attributes are the keys of `to_dict`."""

    verdict: Verdict | None
    llr: float
    deals: int
    elo: float
    elo_low: float
    elo_high: float
    wins: int  # of the new bot's games
    draws: int
    losses: int
    deal_counts: list[int]  # of deals, by the new bot's score, from two losses to two wins
    luck_factor: float  # by how much taking out the luck cut the variance of a deal's score
    played: int  # games that this call played, and didn't find stored
    _text: str

    def to_dict(self) -> dict[str, Any]:
        """The object that `grabuge-arena sprt` prints as JSON."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __str__(self) -> str:
        return self._text


class Sprt(Mode):
    """Tests the deals in order: those that finish first are short, and so no fair sample."""

    command = "sprt"  # It has no terms: other hypotheses can use the same games.

    def __init__(self, sides: Sides, test: SequentialTest, deals: int) -> None:
        """The first of `sides` is the new bot's."""
        self.deals = deals
        self.games = [0, 0, 0]  # the new bot's losses, draws and wins
        self._sides, self._test = sides, test

    @property
    def finished(self) -> bool:
        """Whether the test has a verdict."""
        return self._test.verdict is not None

    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """The one match."""
        return [self._sides]

    def see(self, deal: PlayedDeal) -> Collection[str]:
        """Count a deal."""
        if not deal.failure:
            for game in deal.games:
                self.games[game.points] += 1
            points = sum(game.points for game in deal.games)
            self._test.add(points, deal.luck if self.measures_luck else None)
        return ()

    def describe(self, progress: Progress) -> str:
        """The state of the test."""
        return str(self._test)


def sprt(
    new: str,
    old: str,
    *,
    elo0: float = 0.0,
    elo1: float = 20.0,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_deals: int = 5000,
    partner: str | None = None,
    option: GivenOptions = None,
    old_option: GivenOptions = None,
    old_time: str | None = None,
    **setup: Unpack[Setup],
) -> SprtResult:
    """Play until it is clear whether `new` is stronger than `old`. Raises GrabugeError.

    The arguments are those of `grabuge-arena sprt`.
    """
    test = SequentialTest(elo0, elo1, alpha, beta)
    max_deals = checked("max_deals", max_deals)
    arguments = [new, old] if partner is None else [new, old, partner]
    bots = league_of("sprt", arguments, [option, old_option], setup)
    if old_time is not None:
        timed = replace(bots.bots[1], time=checked("old_time", old_time, SETTINGS["time"]))
        bots = replace(bots, bots=(bots.bots[0], timed, *bots.bots[2:]))
    sides = _sides(bots, [bot.name for bot in bots.bots])
    names = with_clocks([x.name for x in bots.bots], list(map(bots.settings.clock_of, bots.bots)))
    mode = Sprt(sides, test, max_deals)
    out, cached = setup.get("out"), any(x.build for x in bots.bots) and not setup.get("fresh")
    with nullcontext(out) if out is not None else temporary_results(cached=cached) as folder:
        run = open_run(bots, mode, folder, setup)
        try:
            with run:
                shown = _sides(bots, names)
                log.info(f"Testing {' + '.join(shown[0])} against {' + '.join(shown[1])}")
                played = run.play_all()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"{test}.")
            raise
        log_forfeits(results := Results.open(bots, out=folder))
        if _moved_alike(results):
            log.warning("both sides made the same moves in every game: is the change in effect?")
    text = f"{test}\n{_conclusion(test, shown, list(run.benched))}"
    if (factor := test.adjuster.factor) >= 1.05:
        log.info(f"With the luck of the cards taken out, each deal counted as {factor:.1f}")
    if (stored := sum(mode.games) - played) > 0:
        share = f"{stored:,} of the {stored + played:,}" if played else f"All {stored:,}"
        log.info(f"{share} games were stored already, by an earlier test of the same versions")
    losses, draws, wins = mode.games
    state = test.verdict, test.llr, test.deals, *test.elo
    return SprtResult(*state, wins, draws, losses, [*test.counts], factor, played, text)


def _sides(league: League, names: Sequence[str]) -> Sides:
    new, old, *partner = names
    others = league.settings.rules.players // 2 - 1
    if partner and not others:
        raise GrabugeError("`partner=` needs four or more players")
    return (new, *(partner or [new]) * others), (old, *(partner or [old]) * others)


def _moved_alike(results: Results) -> bool:
    """Whether the two games of each deal, in which the sides change seats, have the same moves."""
    deals = [list(games) for _, games in groupby(results.iter_games(), lambda game: game.deal)]
    moves = ({tuple(x.moves for x in results.record(y.id).replies) for y in deal} for deal in deals)
    return any(len(deal) > 1 for deal in deals) and all(len(each) == 1 for each in moves)


def _conclusion(test: SequentialTest, sides: Sides, benched: list[str]) -> str:
    new, old = (side[0] for side in sides)
    if test.verdict is None and benched:
        return f"Undecided: the test stopped early, with {' and '.join(benched)} benched."
    if test.verdict is None:
        return "Undecided: the deals played fit both hypotheses. A higher `max_deals=` plays more."
    better, worse = (test.elo1, test.elo0) if test.verdict == "H1" else (test.elo0, test.elo1)
    return f"{test.verdict}: {new} against {old} fits {better:+g} Elo better than {worse:+g}."
