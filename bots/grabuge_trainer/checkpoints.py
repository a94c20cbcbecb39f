"""A run's folder: each generation's weights, and the latest state of the fit."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from grabuge_protocol import GrabugeError
from grabuge_trainer.fit import Fit


class Checkpoints:
    """The state is replaced last and at once, so a stop at any moment leaves a whole checkpoint."""

    def __init__(self, folder: Path, run: str) -> None:
        """`run` says which run this is. A folder that holds another is refused."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._run = run

    def resume(self) -> tuple[int, Fit | None]:
        """The number of generations that are done, and the fit after them."""
        path = self._folder / "state.npz"
        if not path.exists():
            return 0, None
        try:
            with np.load(path, allow_pickle=False) as file:
                state = dict(file)
        except (OSError, ValueError, TypeError, EOFError, BadZipFile) as error:
            raise GrabugeError(f"{path} is damaged ({error}): train in a new folder") from None
        run = str(state.pop("run", "something else"))
        if run != self._run:
            raise GrabugeError(
                f"{self._folder} holds another run ({run}): repeat it, or use a new folder"
            )
        return int(state.pop("generation")), Fit(state)

    def save(self, generation: int, fit: Fit) -> None:
        """Mark `generation` as done."""
        fit.save(self.weights(generation))
        unfinished = self._folder / "unfinished.npz"
        state: dict[str, Any] = {**fit.state, "run": self._run, "generation": generation}
        np.savez(unfinished, **state)
        unfinished.replace(self._folder / "state.npz")

    def weights(self, generation: int) -> Path:
        """The file of the network as it was after `generation`."""
        return self._folder / f"weights-{generation}.npz"
