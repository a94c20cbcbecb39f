"""What a run would play. A run and the command `plan` both work it out here."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.run.lineup import Lineup
from grabuge_arena.run.mode import Mode, Ready, schedule_size
from grabuge_arena.schedule import BotVersion, Match, parse_game_id
from grabuge_arena.store import Store, read_store
from grabuge_arena.store.catalog import Run
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.settings import StoredSettings
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted


class RunPlan(NamedTuple):
    """A run's matches, and their size."""

    matches: list[Match]
    games: int
    stored: int  # of those games


def continued_settings(league: League, mode: Mode, store: Store, folder: Path) -> StoredSettings:
    """The settings to play under. Raises GrabugeError if the stored games had others."""
    wanted = StoredSettings.wanted(
        mode.command, league.seed, league.settings, dict(mode.terms), league.cards
    )
    if not (store.games.last_record() and (stored := store.catalog.settings())):
        return wanted
    stored.check_same(wanted, folder)
    return stored


def bot_versions(league: League, numbers: Mapping[str, int]) -> dict[str, BotVersion]:
    """The league's bots that have a version in `numbers`."""
    return {
        bot.name: BotVersion(bot.name, numbers[bot.name], tuple(bot.options.items()))
        for bot in league.bots
        if bot.name in numbers
    }


def plan_run(
    league: League,
    mode: Mode,
    settings: StoredSettings,
    store: Store,
    numbers: Mapping[str, int],
    ready: Ready,
) -> RunPlan:
    """`numbers` has the version of each bot that has one, and `ready` the bots that can play."""
    versions = bot_versions(league, numbers)
    chosen = mode.choose(ready, store.catalog.matches(versions))
    matches = settings.matches(chosen, versions)
    return RunPlan(matches, *schedule_size(store, matches, mode.deals))


def deals_to_redo(
    game_ids: Sequence[str], playing: Sequence[Match], deals: int, store: Store
) -> list[tuple[str, int]]:
    """The deals of these games, each as its match's key and its number.

    Raises GrabugeError unless each game is stored, and is one that the run would play again.
    """
    matches, found = {match.key: match for match in playing}, []
    for text in map(str, game_ids):
        game = parse_game_id(text)
        if not (game and store.games.record(game)):
            raise GrabugeError(f"`redo=`: there is no game {quoted(text)}: `export` lists the ids")
        if game.match not in matches or game.number > deals:
            hint = ". If it is a final's, give `top=` too" * bool(store.catalog.finals())
            raise GrabugeError(f"`redo=`: game {game} is no longer one that the league plays{hint}")
        found.append((game.match, game.number))
    return list(dict.fromkeys(found))


class Preview(NamedTuple):
    """What a run would do, as far as it shows without building or starting a bot."""

    plan: RunPlan
    warnings: list[str]
    states: dict[str, str]  # of each bot and entry, in words


def preview(league: League, mode: Mode, folder: ResultsFolder) -> Preview:
    """Raises GrabugeError where a run would refuse the league without trying its bots."""
    if league.unreadable and league.broken == "stop":
        raise GrabugeError("\n".join(league.unreadable.values()))
    warnings = []
    with ExitStack() as stack:
        store = stack.enter_context(read_store(folder.database))
        store.catalog.settings()  # Damage is an error, and no warning.
        try:
            settings = continued_settings(league, mode, store, folder.path)
        except GrabugeError as refusal:
            warnings.append(f"`run` will refuse, because {refusal}")
            store = stack.enter_context(read_store(None))
            settings = continued_settings(league, mode, store, folder.path)
        lineup = Lineup(league, folder, store.catalog)
        lineup.inspect()
        last_run = store.catalog.last_run()
        lineup.choose_versions()
        numbers = {bot.name: 1 for bot in league.bots} | lineup.numbers
        plan = plan_run(league, mode, settings, store, numbers, {name: {} for name in numbers})
    for name, choice in lineup.choices.items():
        if choice.changed:
            anew = "its games will be played anew"
            result = f"it is version {numbers[name]} again" if choice.returned else anew
            warnings.append(f'bot "{name}" has changed ({choice.changed}): {result}')
    states = {bot.name: _state(lineup, bot.name, last_run) for bot in league.bots}
    states |= dict.fromkeys(league.unreadable, "can't be read")
    states |= dict.fromkeys(league.passed_over, "no entry")
    return Preview(plan, warnings + lineup.warnings(), states)


def _state(lineup: Lineup, name: str, last_run: Run | None) -> str:
    choice, last = lineup.choices.get(name), last_run.bots.get(name) if last_run else None
    if choice is None:
        return "its files can't be read"
    state = f"version {choice.history.current}" if lineup.histories[name].current else "new"
    if choice.changed:
        return f"changed, {state}"
    return f"{state}; in the last run {last.summary}" if last and last.summary else state
