"""The value network, its file, and the judge that it makes.

Inputs are small whole numbers and weights are whole multiples of 1/1024, so every sum is exact in
floating point. The order in which a machine's BLAS adds them changes no value, and so no game.
"""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from grabuge_bots.learned.details import DETAILS, DetailEncoder
from grabuge_bots.learned.features import INPUTS, Encoder, widen
from grabuge_bots.search.outcome import END, Outcome
from grabuge_bots.search.plan import Judge
from grabuge_protocol import GrabugeError, Rules, View

# Format 1, of `expert`, has the inputs of features.py. Format 2 adds those of details.py.
INPUTS_BY_FORMAT = {1: INPUTS, 2: INPUTS + DETAILS}
SHIPPED = {
    "expert": Path(__file__).with_name("weights.npz"),
    "master": Path(__file__).with_name("master.npz"),
}
STEP = 1 / 1024
_LARGEST = 4095  # in steps: with inputs that sum to under 4,096, a first layer fits 24 bits

Floats = NDArray[np.float32]
NAMES = ("weights1", "biases1", "weights2", "biases2", "weights3", "biases3")


class Network:
    """Two hidden layers. It says how many magazine cards the side to move will gain."""

    def __init__(self, arrays: Sequence[Floats]) -> None:
        """Round `arrays`, which are in the order of NAMES, to whole steps."""
        self.steps = [
            np.rint(array / STEP).clip(-_LARGEST, _LARGEST).astype(np.int16) for array in arrays
        ]
        self._format = 1 if len(self.steps[0]) == INPUTS else 2
        self._first = [(steps * STEP).astype(np.float32) for steps in self.steps[:2]]
        self._rest = [steps * STEP for steps in self.steps[2:]]  # These need float64's 53 bits.

    @classmethod
    def load(cls, path: Path) -> "Network":
        """Read a file that `save` wrote."""
        try:
            with np.load(path, allow_pickle=False) as file:
                version = file["format"].item()
                if version not in INPUTS_BY_FORMAT:
                    raise ValueError(f"it has format {version}, and this release reads 1 and 2")
                if len(file["weights1"]) != INPUTS_BY_FORMAT[version]:
                    raise ValueError(f"its weights don't fit the inputs of format {version}")
                return cls([file[name] * STEP for name in NAMES])
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise GrabugeError(f"{path} holds no weights: {error}") from None

    def save(self, path: Path) -> None:
        """Write the weights as 16-bit whole numbers."""
        arrays = dict(zip(NAMES, self.steps, strict=True))
        with path.open("wb") as file:
            np.savez_compressed(file, format=self._format, **arrays)

    def gains(self, inputs: Floats) -> NDArray[np.float64]:
        """The value of each row of inputs."""
        weights1, biases1 = self._first
        weights2, biases2, weights3, biases3 = self._rest
        hidden = np.maximum(inputs @ weights1 + biases1, 0).astype(np.float64)
        gains: NDArray[np.float64] = np.maximum(hidden @ weights2 + biases2, 0) @ weights3 + biases3
        return gains

    def judge(self, view: View, rules: Rules, whims: Floats | None = None) -> Judge:
        """The judge for `view`. The trainer explores by adding `whims`, one for each input."""
        encoder = Encoder(view, rules)
        details = DetailEncoder(view, rules) if self._format == 2 else None

        def judge(outcomes: Sequence[Outcome]) -> list[float]:
            rows = [widen(encoder.rows(outcomes)), *([details.inputs(outcomes)] if details else [])]
            inputs = np.concatenate(rows, axis=1, dtype=np.float32)
            gains = self.gains(inputs)
            if whims is not None:
                gains += inputs @ whims
            parts = zip(outcomes, encoder.leads(outcomes), gains.tolist(), strict=True)
            return [lead + (-gain if kind == END else gain) for (kind, *_), lead, gain in parts]

        return judge
