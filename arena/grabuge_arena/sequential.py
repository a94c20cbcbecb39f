"""A sequential test between two bots: a league of one match that stops at a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from grabuge_arena.arena import Season
from grabuge_arena.config.arguments import STDIO, parse_bot, with_distinct_names
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.events import FinishedGame
from grabuge_arena.pairing.matches import Sides
from grabuge_arena.ratings.sprt import SequentialTest
from grabuge_arena.schedule import LEGS, GameId
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.interface import Workers
from grabuge_protocol import GrabugeError

NO_LEAGUE = League(Path("sprt"), "sprt", ())


def duel_league(base: League, arguments: Sequence[str]) -> tuple[League, Sides]:
    """`base` with only NEW, OLD and perhaps their partner in it, and their match, NEW first."""
    entries = {bot.name: bot for bot in base.bots}
    specs: list[BotSpec] = []
    for text in arguments:
        if text == STDIO:
            raise GrabugeError('"-" can only play a single game')
        if text in base.unreadable:
            raise GrabugeError(base.unreadable[text])
        specs.append(entries.get(text) or parse_bot(text))
    # Each role has its own name, and so its own processes, even where one bot plays two.
    new, old, *partner = with_distinct_names(specs, merge=False)
    others = base.settings.rules.players // 2 - 1
    if partner and not others:
        raise GrabugeError("--partner needs four or more players")
    new_side, old_side = ((bot.name, *[(partner or [bot])[0].name] * others) for bot in (new, old))
    absent = [*base.absent_folders, *(bot.cwd for bot in base.bots if not bot.builtin)]
    absent.append(
        ResultsFolder.of(base, None).path.absolute()
    )  # The league's own results hold its seed.
    league = replace(
        base, bots=(new, old, *partner), broken="stop", unreadable={}, absent_folders=tuple(absent)
    )
    return league, (new_side, old_side)


class _Feed:
    """Gives deals to a test in schedule order: short games finish first, and are no fair sample."""

    def __init__(self, test: SequentialTest, most: int) -> None:
        self._test, self._most = test, most
        self._points: dict[int, list[int]] = {}

    def add(self, slot: GameId, winner: int | None) -> None:
        test = self._test
        # NEW's side is team 0 in leg 0, and team 1 in leg 1.
        points = 1 if winner is None else 2 * (winner == slot.leg)
        self._points.setdefault(slot.number, []).append(points)
        while not self.done and len(self._points.get(test.deals + 1, ())) == len(LEGS):
            test.add(sum(self._points.pop(test.deals + 1)))

    @property
    def done(self) -> bool:
        return self._test.verdict is not None or self._test.deals >= self._most


def run_duel(
    season: Season, workers: Workers, test: SequentialTest, most: int, show: Callable[[], None]
) -> None:
    """Feed `test` the stored deals, then new ones, up to a verdict or `most` deals."""
    feed = _Feed(test, most)
    for slot, game in season.store.games(season.fixtures):
        feed.add(slot, game.winner)
        if feed.done:
            return

    def enough(games: list[FinishedGame]) -> bool:
        for played in games:
            feed.add(played.slot, played.summary.winner)
        show()
        return feed.done

    season.runner.play(workers, enough)
