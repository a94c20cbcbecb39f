"""A run's folder: each generation's lessons and weights, and the latest state of the fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from grabuge_bots.learned.network import FORMAT, Network
from grabuge_bots.training.fit import Fit
from grabuge_bots.training.selfplay import Lessons
from grabuge_protocol import GrabugeError


class Checkpoints:
    """The state is replaced last and at once, so a stop at any moment leaves a whole checkpoint."""

    def __init__(self, folder: Path, settings: tuple[int, int, int]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._run = "format {} --seed {} --generations {} --games {}".format(FORMAT, *settings)

    def resume(self) -> tuple[int, Fit | None]:
        """The number of generations that are done, and the fit after them."""
        if not (self._folder / "state.npz").exists():
            return 0, None
        state = self._read("state")
        run = str(state.pop("run", "something else"))
        if run != self._run:
            raise GrabugeError(
                f"{self._folder} holds another run ({run}): repeat it, or use a new folder"
            )
        return int(state.pop("generation")), Fit(state)

    def save(self, generation: int, fit: Fit) -> None:
        """Mark `generation` as done."""
        fit.network().save(self._folder / f"weights-{generation}.npz")
        self._write("state", {**fit.state, "run": self._run, "generation": generation})

    def network(self, generation: int) -> Network:
        """The network as it was after `generation`."""
        return Network.load(self._folder / f"weights-{generation}.npz")

    def save_lessons(self, generation: int, lessons: Lessons) -> None:
        """Keep them on disk: a whole run's would take over a gigabyte of memory."""
        self._write(f"lessons-{generation}", lessons._asdict())

    def lessons(self, generation: int) -> Lessons:
        """What `save_lessons` kept."""
        return Lessons(**self._read(f"lessons-{generation}"))

    def _write(self, name: str, arrays: Mapping[str, Any]) -> None:
        unfinished = self._folder / "unfinished.npz"
        np.savez(unfinished, **arrays)
        unfinished.replace(self._folder / f"{name}.npz")

    def _read(self, name: str) -> dict[str, Any]:
        path = self._folder / f"{name}.npz"
        try:
            with np.load(path, allow_pickle=False) as file:
                return dict(file)
        except (OSError, ValueError, TypeError, EOFError, BadZipFile) as error:
            raise GrabugeError(f"{path} is damaged ({error}): train in a new folder") from None
