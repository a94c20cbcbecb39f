"""What a run would play. The arena and the command `plan` both work it out here."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.lineup import Lineup
from grabuge_arena.pairing.interface import Pairing
from grabuge_arena.pairing.round_robin import RoundRobin
from grabuge_arena.schedule import LEGS, BotVersion, Match, make_matches
from grabuge_arena.store import Store, read_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.settings import StoredSettings
from grabuge_protocol import GrabugeError


class RunPlan(NamedTuple):
    """A run's matches, and their size."""

    matches: list[Match]
    games: int
    stored: int  # of those games


def continued_settings(
    league: League, pairing: Pairing, store: Store, folder: Path
) -> StoredSettings:
    """The settings to play under. Raises GrabugeError if the stored games had others."""
    wanted = StoredSettings.wanted(pairing.command, league.seed, league.settings, pairing.terms)
    if not (store.games.last_record() and (stored := store.catalog.settings())):
        return wanted
    stored.check_same(wanted, folder)
    return stored


def plan_run(
    league: League,
    pairing: Pairing,
    settings: StoredSettings,
    store: Store,
    numbers: Mapping[str, int],
    ready: Sequence[str],
) -> RunPlan:
    """`numbers` has the version of each bot that has one, and `ready` the bots that can play."""
    versions = {
        bot.name: BotVersion(bot.name, numbers[bot.name], tuple(bot.options.items()))
        for bot in league.bots
        if bot.name in numbers
    }
    chosen = pairing.choose(ready, store.catalog.matches(versions))
    matches = make_matches(settings.seed, settings.play, chosen, versions)
    counts = store.games.counts(pairing.deals)
    stored = sum(counts[match.key] for match in matches)
    return RunPlan(matches, len(matches) * pairing.deals * len(LEGS), stored)


def preview(league: League, folder: ResultsFolder) -> tuple[RunPlan, list[str]]:
    """The plan, as far as it shows without building or starting a bot, and warnings about it.

    Raises GrabugeError where a run would refuse the league without trying its bots.
    """
    if league.unreadable and league.broken == "stop":
        raise GrabugeError("\n".join(league.unreadable.values()))
    pairing, warnings = RoundRobin(league), []
    with ExitStack() as stack:
        store = stack.enter_context(read_store(folder.database))
        store.catalog.settings()  # Damage is an error, and no warning.
        try:
            settings = continued_settings(league, pairing, store, folder.path)
        except GrabugeError as refusal:
            warnings.append(f"`run` will refuse, because {refusal}")
            store = stack.enter_context(read_store(None))
            settings = continued_settings(league, pairing, store, folder.path)
        lineup = Lineup(league, folder, store.catalog)
        lineup.inspect()
        lineup.choose_versions()
        numbers = {bot.name: 1 for bot in league.bots} | lineup.numbers
        plan = plan_run(league, pairing, settings, store, numbers, list(numbers))
    for name, choice in lineup.choices.items():
        if choice.changed:
            anew = "its games will be played anew"
            result = f"it is version {numbers[name]} again" if choice.returned else anew
            warnings.append(f'bot "{name}" has changed ({choice.changed}): {result}')
    return plan, warnings + lineup.warnings()
