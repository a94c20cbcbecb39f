"""The settings that a report may publish.

Seeds, commands, folders and environment variables stay out: any of them can hold a secret.
"""

import re
import shlex

from grabuge_arena.config.league import MAX_DEALS
from grabuge_arena.results.results import Results
from grabuge_arena.store.folder import ResultsFolder

_MOST_OPTIONS = 120  # characters for one bot
_FOLDERS = re.compile(r"(?<![\w.])~?/(?:.*/)?")


def league_settings(results: Results) -> list[tuple[str, object]]:
    """By the league file's own keys, as the games were played. Format 1 kept only some."""
    rules, run = results.settings.rules, results.run.league if results.run else None
    partners = run and run["partners"]
    settings = [
        ("players", rules.players),
        ("partners", f"{partners:,} listed" if isinstance(partners, int) else partners),
        ("deals", run and f"{run['deals']:,} a match"),
        ("time", f"{results.settings.clock} s"),
        ("margin", f"{results.settings.margin:g} s"),
        ("startup", run and f"{run['startup']:g} s"),
        ("magazine", f"{rules.magazine} cards"),
        ("discard", rules.discard),
        ("turn_limit", f"{rules.turn_limit:,}"),
        ("talk", rules.talk),
        ("seed", "secret" if results.stored.secret else "fixed, not shown"),
    ]
    return [(key, value) for key, value in settings if value]


def scheduled_games(results: Results) -> int:
    """How many games the league has when it is complete, or 0 if it has no fixed size."""
    if not results.run or results.stored.command != "run" or "top" in results.run.league:
        return 0
    deals = int(results.run.league["deals"])
    with results.store() as (catalog, games):
        own = set(catalog.matches(results.names))
        early, every = games.counts(deals), games.counts(MAX_DEALS)
    # A final adds deals and matches that the league doesn't ask for.
    return sum(
        every[x.key] + (2 * deals - early[x.key] if x.sides in own else 0) for x in results.matches
    )


def bot_settings(results: Results, name: str) -> str:
    """Which built-in played, if its name doesn't say, and with which options. Maybe nothing."""
    history = results.histories[name]
    if not (keys := history.versions[history.current].keys):  # Format 1 kept none.
        return ""
    parts = [f"the built-in {keys['builtin']}"] if keys["builtin"] not in (None, name) else []
    parts += (f"{option}: {_FOLDERS.sub('…/', value)}" for option, value in keys["options"].items())
    text = ", ".join(parts)
    return text if len(text) <= _MOST_OPTIONS else text[:_MOST_OPTIONS] + "…"


def export_command(results: Results) -> str:
    """The start of the command that prints a game's record, as typed in the league's folder."""
    league = results.league
    if not (league and league.path):
        return "grabuge-arena export DIR"
    moved = results.folder.path != ResultsFolder.of(league, None).path
    return f"grabuge-arena export {shlex.quote(league.path.name)}{' --out DIR' if moved else ''}"
