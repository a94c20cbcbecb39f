"""The built-in bots, and the `grabuge-bot` command that runs one.

The command reads its one argument itself: importing click would double a bot's start-up time.
"""

import gc
import os
import sys
from importlib import import_module
from typing import NamedTuple

from grabuge_bots.kit.bot import Bot
from grabuge_bots.kit.serve import serve
from grabuge_protocol import GrabugeError


class Builtin(NamedTuple):
    """Where a built-in bot is, and what identifies its play."""

    location: str  # "module:Class" within this package, imported only when it is to play
    revision: int  # raise it when the bot's play changes: leagues then replay its games
    summary: str


BUILTINS = {
    "random": Builtin("simple:RandomBot", 1, "any legal move"),
    "greedy": Builtin("simple:GreedyBot", 1, "plays all it can, then discards its whole hand"),
    "book": Builtin("book:BookBot", 1, "follows the maxims of an old encyclopedia"),
    "planner": Builtin("searching:PlannerBot", 1, "searches its whole turn"),
    "expert": Builtin("searching:ExpertBot", 1, "searches with a network learned by self-play"),
    "master": Builtin("searching:MasterBot", 1, "the same search, with a better network"),
}


def load_builtin(name: str) -> Bot:
    """A new bot of the built-in called `name`."""
    module, _, cls = BUILTINS[name].location.partition(":")
    bot: Bot = getattr(import_module(f"{__name__}.{module}"), cls)()
    return bot


def main() -> int:
    """Run `grabuge-bot NAME` or `grabuge-bot FILE.py`."""
    arguments = sys.argv[1:]
    if arguments and arguments[0].endswith(".py"):
        os.execv(sys.executable, [sys.executable, *arguments])
    if len(arguments) == 1 and arguments[0] in BUILTINS:
        try:
            serve(load_builtin(arguments[0]))
        except GrabugeError as error:
            sys.exit(f"Error: {error}")
        # Or Python frees every cached value as it exits. When a league's many processes do that at
        # once, they can outlast the time that `quit` allows.
        gc.freeze()
        return 0
    usage = (
        "Usage: grabuge-bot NAME | FILE.py [ARGUMENT]...\n\n"
        "  Run a built-in bot, speaking the protocol on standard input and output. Or run\n"
        "  a bot of your own, with the Python that has the kit.\n\nBots:\n"
    ) + "\n".join(f"  {name:<8} {builtin.summary}" for name, builtin in BUILTINS.items())
    if arguments in (["--help"], ["-h"]):
        print(usage)
        return 0
    problem = f'no built-in bot is called "{" ".join(arguments)}"' if arguments else "name a bot"
    print(f"{usage}\n\nError: {problem}", file=sys.stderr)
    return 2
