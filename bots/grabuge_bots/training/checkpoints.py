"""A run's folder: each generation's weights, and the latest state of the fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from grabuge_bots.learned.network import Floats, Network
from grabuge_bots.training.fit import Fit
from grabuge_protocol import GrabugeError


class Checkpoints:
    """The state is replaced last and at once, so a stop at any moment leaves a whole checkpoint."""

    def __init__(self, folder: Path, run: str) -> None:
        """`run` says which run this is. A folder that holds another is refused."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._run = run

    def resume(self) -> tuple[int, dict[str, Floats]]:
        """The number of generations that are done, and the state of the fit after them."""
        if not (self._folder / "state.npz").exists():
            return 0, {}
        state = self.read("state")
        run = str(state.pop("run", "something else"))
        if run != self._run:
            raise GrabugeError(
                f"{self._folder} holds another run ({run}): repeat it, or use a new folder"
            )
        return int(state.pop("generation")), state

    def save(self, generation: int, fit: Fit) -> None:
        """Mark `generation` as done."""
        fit.network().save(self._folder / f"weights-{generation}.npz")
        self.write("state", {**fit.state, "run": self._run, "generation": generation})

    def network(self, generation: int) -> Network:
        """The network as it was after `generation`."""
        return Network.load(self._folder / f"weights-{generation}.npz")

    def write(self, name: str, arrays: Mapping[str, Any]) -> None:
        """Keep `arrays` in the folder."""
        unfinished = self._folder / "unfinished.npz"
        np.savez(unfinished, **arrays)
        unfinished.replace(self._folder / f"{name}.npz")

    def read(self, name: str) -> dict[str, Any]:
        """What `write` kept."""
        path = self._folder / f"{name}.npz"
        try:
            with np.load(path, allow_pickle=False) as file:
                return dict(file)
        except (OSError, ValueError, TypeError, EOFError, BadZipFile) as error:
            raise GrabugeError(f"{path} is damaged ({error}): train in a new folder") from None
