"""What a run would play, worked out without starting a bot."""

from contextlib import closing, suppress
from typing import NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.pairing.matches import Sides, new_matches
from grabuge_arena.schedule import LEGS, make_matches
from grabuge_arena.store.database import open_to_read
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import Store
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.versions.fingerprint import changes_before_build
from grabuge_arena.workers.interface import usable_cores
from grabuge_protocol import GrabugeError


class LeaguePlan(NamedTuple):
    """A league's size."""

    matches: list[Sides]
    games: int
    stored: int
    concurrency: int
    longest_game: float  # seconds, if every seat uses all its time up to the turn limit
    warnings: list[str]  # of stored games that a run would not go on from

    @property
    def longest(self) -> float:
        """The seconds that the missing games could take."""
        return -((self.stored - self.games) // self.concurrency) * self.longest_game


def make_plan(league: League, folder: ResultsFolder) -> LeaguePlan:
    """Raises GrabugeError where a run would refuse the league without trying its bots."""
    if league.unreadable and league.broken == "stop":
        raise GrabugeError("\n".join(league.unreadable.values()))
    settings = league.settings
    matches: list[Sides] = []
    stored, warnings = 0, list[str]()
    if connection := open_to_read(folder.database):
        with closing(Store(connection, folder.database)) as store:
            matches, stored, warnings = _carried_over(league, folder, store)
    matches = sorted(matches + new_matches(league, [bot.name for bot in league.bots], matches))
    on_clocks = (
        settings.rules.players * settings.clock.time
        + settings.rules.turn_limit * settings.clock.inc
    )
    return LeaguePlan(
        matches,
        len(matches) * league.deals * len(LEGS),
        stored,
        league.concurrency or usable_cores(),
        on_clocks / 1000 + settings.rules.players * settings.margin,
        warnings,
    )


def _carried_over(
    league: League, folder: ResultsFolder, store: Store
) -> tuple[list[Sides], int, list[str]]:
    """The stored matches, how many of their games would still count, and why others wouldn't."""
    bots = store.bots()
    matches = store.matches(bot.name for bot in league.bots)
    if not store.has_games():
        return matches, 0, []
    identity = StoredSettings.stored(store.settings(), store.path)
    try:
        identity.check_same(StoredSettings.wanted("run", league.seed, league.settings), folder.path)
    except GrabugeError as refusal:
        return [], 0, [f"`run` will refuse, because {refusal}"]
    warnings = {}
    for bot in (bot for bot in league.bots if bot.name in bots):
        with suppress(GrabugeError):  # Files that can't be read make a broken bot, not a new one.
            old = bots[bot.name].fingerprint
            if changed := changes_before_build(bot, old, folder.private(league)):
                warnings[bot.name] = (
                    f'bot "{bot.name}" has changed ({changed}): its games will be played anew'
                )
    generations = {name: bot.generation for name, bot in bots.items()}
    fixtures = make_matches(identity.seed, identity.play, matches, generations)
    counts = store.counts(league.deals)
    stored = sum(counts.get(x.key, 0) for x in fixtures if x.bots.isdisjoint(warnings))
    return matches, stored, list(warnings.values())
