"""Fitting by Muon, with an average that suits a run of any length."""

import numpy as np

from grabuge_bots.learned.network import Floats
from grabuge_bots.training.fit import Fit


class MuonFit(Fit):
    """Each hidden layer steps along its momentum with all the singular values made equal."""

    decay = 0.2

    def direction(self) -> Floats:
        direction = super().direction()  # The biases and the last layer keep Adam's.
        steps, momenta = self.layers(direction), self.layers(self.state["momentum"])
        for step, momentum in zip(steps[:4:2], momenta[:4:2], strict=True):
            squares, axes = np.linalg.eigh(momentum.T @ momentum)
            # The floor is for dead units. The scale gives a step about the size of Adam's.
            scales = 0.2 * np.sqrt(len(momentum) / (squares.clip(0) + squares[-1] * 1e-6 + 1e-20))
            step[:] = momentum @ (axes * scales @ axes.T)
        return direction

    def averaging(self, steps: float) -> float:
        """The average spans about the latest twelfth of the run, however long that is."""
        return 12 / (steps + 11)
