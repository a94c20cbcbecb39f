"""selfplay.c, compiled and called."""

import ctypes
from ctypes import Structure, byref, c_double, c_int, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from build_core import BUILDS, compile_library
from grabuge_bots.core import binding
from grabuge_bots.core.binding import CGame, CPlayer
from grabuge_bots.core.engine import Search
from grabuge_trainer.fit import SIZES, Floats, Rows

_LAMBDA = 0.6
_WIN_BONUS = 4  # in magazine cards, on top of the margin


class Lessons(NamedTuple):
    """Rows of inputs, and the gain that the network should give for each."""

    inputs: Rows
    gains: Floats

    @classmethod
    def joined(cls, parts: list["Lessons"]) -> "Lessons":
        """All of `parts`, in order."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class Explorer(Structure):
    """A player, and the spread of the random weight that each input gets for one search."""

    _fields_ = (("player", CPlayer), ("noise", c_double))


class _CLessons(Structure):
    _fields_ = (
        ("decay", c_double),
        ("win_bonus", c_double),
        ("uses_luck", c_int),
        ("seed", c_uint64),
        ("inputs", c_void_p),
        ("gains", c_void_p),
        ("count", c_int),
    )


class Teacher:
    """The memory for one game at a time. Calls release the GIL, so give each thread its own."""

    def __init__(self) -> None:
        self._search = Search()
        self._inputs = np.empty((c_int.in_dll(library(), "most_lessons").value, SIZES[0]), np.uint8)
        self._gains = np.empty(len(self._inputs), np.float32)

    def teach(
        self, game: CGame, student: Explorer, rival: Explorer, seed: int, *, uses_luck: bool
    ) -> Lessons:
        """Play a new game. Only a network that has learned to value requests can estimate luck."""
        buffers = self._inputs.ctypes.data, self._gains.ctypes.data
        lessons = _CLessons(_LAMBDA, _WIN_BONUS, uses_luck, seed, *buffers)
        search, teams = c_void_p(self._search.address), (Explorer * 2)(student, rival)
        binding.check(library().teach(search, byref(game), teams, byref(lessons)))
        return Lessons(self._inputs[: lessons.count].copy(), self._gains[: lessons.count].copy())


@cache
def library() -> ctypes.CDLL:
    """Compile selfplay.c with the flags of the core that this processor uses, and load it."""
    with TemporaryDirectory() as folder:
        built, flags = Path(folder, "selfplay.so"), BUILDS[Path(binding.library._name).stem]
        compile_library(built, *flags, Path(__file__).with_name("selfplay.c"))
        loaded = ctypes.CDLL(str(built))
    loaded.teach.restype = ctypes.c_char_p
    return loaded
