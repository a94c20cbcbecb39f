"""The settings that a report may publish.

Seeds, commands, folders and environment variables stay out: any of them can hold a secret.
"""

import re
import shlex

from grabuge_arena.league.results import Results
from grabuge_arena.league.store.folder import Folder
from grabuge_arena.referee.spec import BotSpec

_MOST_OPTIONS = 120  # characters for one bot
_FOLDERS = re.compile(r"(?<![\w.])~?/(?:.*/)?")


def league_settings(results: Results) -> list[tuple[str, object]]:
    """By the league file's own keys. The rules and the clock are those of the stored games."""
    league, terms = results.league, results.terms
    listed = not isinstance(league.partners, str)
    return [
        ("players", terms.rules.players),
        ("partners", f"{len(league.partners):,} listed" if listed else league.partners),
        ("deals", f"{league.deals:,} a match"),
        ("time", f"{terms.clock} s"),
        ("margin", f"{terms.margin:g} s"),
        ("startup", f"{terms.startup:g} s"),
        ("magazine", f"{terms.rules.magazine} cards"),
        ("discard", terms.rules.discard),
        ("turn_limit", f"{terms.rules.turn_limit:,}"),
        ("talk", terms.rules.talk),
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
    name = "LEAGUE" if str(league.path) == "-" else shlex.quote(league.path.name)
    moved = results.folder.path != Folder.of(league, None).path
    return f"grabuge-arena export {name}{' --out DIR' if moved else ''}"
