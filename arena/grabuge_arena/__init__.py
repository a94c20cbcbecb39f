"""Leagues between Grabuge bots, from Python. docs/python-arena.md is the manual.

Only the names of `__all__` are public. Each loads on first use, so that a single game, which needs
only the referee, starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Arena", "League", "Results", "grade", "sprt", "sweep", "tune"]

_MODULES = {
    "Arena": "arena",
    "League": "config.league",
    "Results": "results.results",
    "grade": "modes.grade.grader",
    "sprt": "modes.sprt",
    "sweep": "modes.sweep.mode",
    "tune": "modes.tune.tuner",
}

if TYPE_CHECKING:
    from grabuge_arena.arena import Arena
    from grabuge_arena.config.league import League
    from grabuge_arena.modes.grade.grader import grade
    from grabuge_arena.modes.sprt import sprt
    from grabuge_arena.modes.sweep.mode import sweep
    from grabuge_arena.modes.tune.tuner import tune
    from grabuge_arena.results.results import Results
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
