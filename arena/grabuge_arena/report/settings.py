"""The settings that a report may publish.

Seeds, commands, folders and environment variables stay out: any of them can hold a secret.
"""

import re
import shlex

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.results import Results
from grabuge_arena.store.folder import ResultsFolder

_MOST_OPTIONS = 120  # characters for one bot
_FOLDERS = re.compile(r"(?<![\w.])~?/(?:.*/)?")


def league_settings(results: Results) -> list[tuple[str, object]]:
    """By the league file's own keys. The rules and the clock are those of the stored games."""
    league, settings = results.league, results.settings
    listed = not isinstance(league.partners, str)
    return [
        ("players", settings.rules.players),
        ("partners", f"{len(league.partners):,} listed" if listed else league.partners),
        ("deals", f"{league.deals:,} a match"),
        ("time", f"{settings.clock} s"),
        ("margin", f"{settings.margin:g} s"),
        ("startup", f"{settings.startup:g} s"),
        ("magazine", f"{settings.rules.magazine} cards"),
        ("discard", settings.rules.discard),
        ("turn_limit", f"{settings.rules.turn_limit:,}"),
        ("talk", settings.rules.talk),
        ("seed", "secret" if league.seed is None else "fixed, not shown"),
    ]


def bot_settings(bot: BotSpec) -> str:
    """Which built-in it is, if its name doesn't say, and its options. Maybe nothing."""
    parts = [f"the built-in {bot.builtin}"] if bot.builtin not in (None, bot.name) else []
    parts += (f"{name}: {_FOLDERS.sub('…/', value)}" for name, value in bot.options.items())
    text = ", ".join(parts)
    return text if len(text) <= _MOST_OPTIONS else text[:_MOST_OPTIONS] + "…"


def export_command(results: Results) -> str:
    """The start of the command that prints a game's record, as typed in the league's folder."""
    league = results.league
    name = shlex.quote(league.path.name) if league.path else "LEAGUE"
    moved = results.folder.path != ResultsFolder.of(league, None).path
    return f"grabuge-arena export {name}{' --out DIR' if moved else ''}"
