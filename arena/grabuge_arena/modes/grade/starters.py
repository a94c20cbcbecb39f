"""Telling a starter that nobody has touched."""

import shlex
from importlib.resources import files

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.copies import Copies
from grabuge_bots.starters import SEARCH_STARTERS, STARTERS


def is_untouched_starter(bot: BotSpec) -> bool:
    """Whether a stored bot runs a starter's source as that starter does, whatever its line ends."""
    assert bot.stored is not None
    copies = Copies(bot.stored.copies)
    snapshot = copies.load(bot.stored.snapshot)
    kinds = [*STARTERS.items(), *(("search", x) for x in SEARCH_STARTERS.values())]
    for folder, starter in kinds:
        usual = shlex.split(starter.command), shlex.split(starter.build)
        file = snapshot.files.get(starter.source)
        if usual == ([*bot.command], [*bot.build]) and file and not bot.options:
            source = (files("grabuge_bots.starters") / folder / starter.source).read_bytes()
            text = copies.read(file.value, 2 * len(source)) if file.is_stored else b""
            if text.splitlines() == source.splitlines():
                return True
    return False
