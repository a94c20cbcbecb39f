"""What a run would play. A run and the command `plan` both work it out here."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.run.lineup import Lineup
from grabuge_arena.run.mode import Mode, Ready, schedule_size
from grabuge_arena.schedule import BotVersion, Match, parse_game_id
from grabuge_arena.store import Store, read_store
from grabuge_arena.store.catalog import Run
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.settings import GUESSABLE_SEED, StoredSettings
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted


class GuessableSeedError(GrabugeError):
    """A league with entries has a seed that is too small."""


class RunPlan(NamedTuple):
    """A run's matches, and their size."""

    matches: list[Match]
    games: int
    stored: int  # of those games


def continued_settings(league: League, mode: Mode, store: Store, folder: Path) -> StoredSettings:
    """The settings to play under. Raises GrabugeError if the stored games had others."""
    if league.entries and league.seed is not None and league.seed < GUESSABLE_SEED:
        raise GuessableSeedError(
            f'{league.label}: an entry could guess "seed", and so know every card: remove it. A'
            " secret one is then kept with the results, and the stored games still count"
        )
    wanted = StoredSettings.wanted(
        mode.command, league.seed, league.settings, dict(mode.terms), league.cards
    )
    if not (store.games.last_record() and (stored := store.catalog.settings())):
        return wanted
    if league.entries and wanted.secret and not stored.secret and stored.seed < GUESSABLE_SEED:
        stored = stored._replace(secret=True, deal_seed=wanted.seed, begun=store.games.half_deals())
    stored.check_same(wanted, folder)
    return stored


def plan_run(
    mode: Mode,
    settings: StoredSettings,
    store: Store,
    versions: Mapping[str, BotVersion],
    ready: Ready,
) -> RunPlan:
    """`versions` has each bot that has one, and `ready` the bots that can play."""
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
    bots: dict[str, BotSpec]  # those that could be copied, with their keys
    problems: dict[str, str]  # of the others


def preview(league: League, mode: Mode, folder: ResultsFolder) -> Preview:
    """Raises GrabugeError where a run would refuse the league without trying its bots."""
    warnings = []
    with ExitStack() as stack:
        store = stack.enter_context(read_store(folder.database))
        store.catalog.settings()  # Damage is an error, and no warning.
        try:
            settings = continued_settings(league, mode, store, folder.path)
        except GuessableSeedError:
            raise
        except GrabugeError as refusal:
            warnings.append(f"`run` will refuse, because {refusal}")
            store = stack.enter_context(read_store(None))
            settings = continued_settings(league, mode, store, folder.path)
        copies = Copies(Path(stack.enter_context(tempfile.TemporaryDirectory())), folder.copies)
        stack.enter_context(copies.using())
        lineup = Lineup(league, folder, copies)
        lineup.freeze()
        problems = {name: problem.cause for name, problem in lineup.broken.items()}
        if problems and league.broken == "stop":
            raise GrabugeError("\n".join(problems.values()))
        lineup.choose_versions(store.catalog)
        last_run, versions = store.catalog.last_run(), lineup.versions
        plan = plan_run(mode, settings, store, versions, {name: {} for name in lineup.choices})
        for old, new, _ in lineup.renamed(store.catalog):
            warnings.append(f'the games of "{old}" will count for "{new}", so fewer are missing')
        warnings += lineup.warnings()
    for name, choice in lineup.choices.items():
        if choice.changed:
            anew = "its games will be played anew"
            result = f"it is version {versions[name].number} again" if choice.returned else anew
            warnings.append(f'bot "{name}" has changed ({choice.changed}): {result}')
    states = {name: _state(lineup, name, last_run) for name in lineup.choices}
    states |= dict.fromkeys(problems, "can't be read")
    states |= dict.fromkeys(league.passed_over, "no entry")
    bots = {
        x.name: lineup.snapshots[x.name].bot(x) for x in league.bots if x.name in lineup.choices
    }
    return Preview(plan, warnings, states, bots, problems)


def _state(lineup: Lineup, name: str, last_run: Run | None) -> str:
    choice, last = lineup.choices[name], last_run.bots.get(name) if last_run else None
    state = f"version {choice.history.current}" if lineup.histories[name].current else "new"
    if choice.changed:
        return f"changed, {state}"
    return f"{state}; in the last run {last.summary}" if last and last.summary else state
