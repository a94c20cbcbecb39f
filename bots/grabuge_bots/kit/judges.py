"""The judges that run inside the core: those of the built-ins, and networks from a file.

A network remembers its last sums, and a search has its memory, so each thread gets its own.
"""

import os
from _thread import get_ident  # `threading` is slow to import
from functools import lru_cache

from grabuge_bots.core.engine import Evaluator, Player, Search, shipped_numbers
from grabuge_protocol import GrabugeError, Option

# In hundredths of a magazine card, and in the order of the core's. docs/bots.md explains each.
PLANNER_WEIGHTS = (
    Option.spin("Threat", 100, 0, 300),
    Option.spin("Prospect", 33, 0, 120),
    Option.spin("NewHand", 60, 0, 200),
    Option.spin("KeptHand", 50, 0, 200),
    Option.spin("HandCard", 12, 0, 40),
    Option.spin("HeldRank", 3, 0, 12),
    Option.spin("PlayableRank", 6, 0, 20),
    Option.spin("Disorder", 100, 0, 300),
)

# In magazine cards, for playing on. `expert` waits on a route only if taking it would be ruinous,
# and `master` whenever its network sees a clear gain: see "Waiting" in docs/training.md.
IMPATIENCE = {"expert": 3, "master": 0.25}


def own_search() -> Search:
    """This thread's search."""
    return _search(get_ident())


def player_for(judge: str | os.PathLike[str], nodes: int) -> Player:
    """The player with a built-in's judge, or with a weights file in place of `master`'s."""
    if judge == "planner":
        return planner(tuple(int(option.default) for option in PLANNER_WEIGHTS), nodes)
    if isinstance(judge, str) and judge in IMPATIENCE:
        return learned(judge, "", nodes)
    if isinstance(judge, os.PathLike) or (
        isinstance(judge, str) and (judge.endswith(".npz") or os.path.isfile(judge))
    ):
        return learned("master", os.fspath(judge), nodes)
    raise GrabugeError(
        'judge must be a function, a weights file or one of "planner", "expert", "master",'
        f" not {judge!r}"
    )


@lru_cache(maxsize=64)
def planner(weights: tuple[int, ...], nodes: int) -> Player:
    """`planner`, with the values of PLANNER_WEIGHTS."""
    return Player.planner(weights, nodes)


def learned(name: str, path: str, nodes: int) -> Player:
    """`expert` or `master`, with the weights at `path`, or else with its own."""
    stamp = None
    if path:
        try:
            status = os.stat(path)
        except (OSError, ValueError) as error:
            raise GrabugeError(f"{path} holds no weights: {error}") from None
        stamp = status.st_ino, status.st_mtime_ns, status.st_size  # A trainer may write it again.
    return _learned(get_ident(), name, path, stamp, nodes)


@lru_cache(maxsize=64)
def _search(thread: int) -> Search:
    return Search()


@lru_cache(maxsize=64)
def _learned(thread: int, name: str, path: str, stamp: object, nodes: int) -> Player:
    if not path:
        evaluator = Evaluator(shipped_numbers(name), IMPATIENCE[name], narrow=True)
    else:
        from grabuge_bots.core.weights import read_weights  # It loads `zipfile`, which is slow.

        evaluator = Evaluator(read_weights(path), IMPATIENCE[name])
    return Player.network(evaluator, nodes)
