"""A league made of BOT arguments, for the commands that play many games without a league file."""

import os
from collections.abc import Sequence
from dataclasses import replace

from grabuge_arena.config.arguments import STDIO, read_bots, with_distinct_names
from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions
from grabuge_protocol import GrabugeError


def league_of_bots(
    name: str,
    arguments: Sequence[str | os.PathLike[str]],
    source: League | str | os.PathLike[str] | None = None,
    options: Sequence[GivenOptions] = (),
) -> League:
    """The settings of `source`, or the defaults, with only these bots, as `read_bots` reads them.

    Each has its own name, and so its own processes, even where one bot is given twice.
    """
    if source is None:
        league = League(None, name, ())
    else:
        league = source if isinstance(source, League) else League.load(source)
    if STDIO in arguments:
        raise GrabugeError('"-" can only play a single game')
    bots = with_distinct_names(read_bots(arguments, league, options), merge=False)
    absent = [*league.absent_folders, *(bot.cwd for bot in league.bots if not bot.builtin)]
    absent.append(league.folder / league.results_name)  # They hold the league's seed.
    return replace(
        league,
        bots=tuple(bots),
        anchor=None,
        broken="stop",
        unreadable={},
        passed_over={},
        entries=(),
        labels=None,
        private_warnings=(),
        absent_folders=tuple(absent),
    )
