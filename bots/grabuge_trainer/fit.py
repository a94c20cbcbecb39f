"""Fitting a network by Muon on the squared error, with a running average of its weights."""

from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from grabuge_bots.core.weights import INPUTS_BY_FORMAT, NAMES

Rows = NDArray[np.uint8]
Floats = NDArray[np.float32]

SIZES = (INPUTS_BY_FORMAT[2], 128, 32)  # the inputs, and the units of the two hidden layers
_STEPS = 1024  # A stored weight counts in 1024ths.
_LARGEST = 4095  # in those steps, which keeps the core's fastest sums from overflowing
_DECAY = 0.2  # of the weights, for each unit of learning rate


class Fit:
    """The weights being trained. `state` is all of them, and all that a checkpoint needs."""

    format = 2  # of the weights file, which decides the inputs

    def __init__(self, state: dict[str, Floats]) -> None:
        self.state = state

    @classmethod
    def shapes(cls) -> list[tuple[int, int]]:
        """The inputs and outputs of each layer."""
        return list(pairwise((INPUTS_BY_FORMAT[cls.format], *SIZES[1:], 1)))

    @classmethod
    def start(cls, sample: Rows, rng: np.random.Generator) -> Self:
        """Random weights. Inputs are centred on their means in `sample`, which speeds learning."""
        parts = []
        for inputs, outputs in cls.shapes():
            parts += [rng.normal(0, 0.5 / np.sqrt(inputs), inputs * outputs), np.zeros(outputs)]
        weights = np.concatenate(parts).astype(np.float32)
        state = {
            "weights": weights,
            "average": weights.copy(),
            "momentum": np.zeros_like(weights),
            "variance": np.zeros_like(weights),
            "steps": np.zeros(1, np.float32),
            "means": sample.mean(axis=0, dtype=np.float32),
        }
        return cls(state)

    def save(self, path: Path) -> None:
        """Write the running average as a weights file, which takes its inputs uncentred."""
        weights1, biases1, *second, weights3, biases3 = self.layers(self.state["average"])
        biases1 = biases1 - self.state["means"] @ weights1
        arrays = zip(NAMES, (weights1, biases1, *second, weights3[:, 0], biases3), strict=True)
        rounded: dict[str, Any] = {
            name: np.rint(array * _STEPS).clip(-_LARGEST, _LARGEST).astype(np.int16)
            for name, array in arrays
        }
        np.savez_compressed(path, format=self.format, **rounded)

    def gains(self, inputs: Rows) -> Floats:
        """What the running average makes of `inputs`, before any rounding."""
        return self._forward(self.layers(self.state["average"]), inputs)[-1][:, 0]

    def step(self, inputs: Rows, targets: Floats, rate: float) -> None:
        """Learn from one batch."""
        state, gradient = self.state, self.gradient(inputs, targets)
        state["steps"] += 1
        steps = float(state["steps"][0])
        state["momentum"] += 0.1 * (gradient - state["momentum"])
        # The floor keeps the variance of a dead unit from shrinking into slow, subnormal numbers.
        state["variance"] += max(0.002, 1 / steps) * (gradient**2 + 1e-12 - state["variance"])
        state["weights"] -= rate * (self._direction() + _DECAY * state["weights"])
        # The average spans about the latest twelfth of the run, however long that is.
        state["average"] += 12 / (steps + 11) * (state["weights"] - state["average"])

    def _direction(self) -> Floats:
        """The way up the error, laid out like the weights.

        Each hidden layer follows its momentum with all the singular values made equal. The biases
        and the last layer follow Adam.
        """
        spread = np.sqrt(self.state["variance"])
        direction: Floats = np.divide(self.state["momentum"], spread, dtype=np.float32)
        steps, momenta = self.layers(direction), self.layers(self.state["momentum"])
        for step, momentum in zip(steps[:4:2], momenta[:4:2], strict=True):
            squares, axes = np.linalg.eigh(momentum.T @ momentum)
            # The floor is for dead units. The scale gives a step about the size of Adam's.
            scales = 0.2 * np.sqrt(len(momentum) / (squares.clip(0) + squares[-1] * 1e-6 + 1e-20))
            step[:] = momentum @ (axes * scales @ axes.T)
        return direction

    def gradient(self, inputs: Rows, targets: Floats) -> Floats:
        """The gradient of the mean loss, laid out like the weights."""
        layers = self.layers(self.state["weights"])
        *signals, gains = self._forward(layers, inputs)
        error = self.errors(gains[:, 0], targets)[:, None] / np.float32(len(targets))
        parts: list[Floats] = []
        for depth in reversed(range(len(signals))):
            parts[:0] = (signals[depth].T @ error).ravel(), error.sum(axis=0)
            if depth:
                error = error @ layers[2 * depth].T * (signals[depth] > 0)
        return np.concatenate(parts)

    def errors(self, gains: Floats, targets: Floats) -> Floats:
        """The slope of each row's loss, which is half its squared error."""
        return gains - targets

    def layers(self, flat: Floats) -> list[Floats]:
        """Views of each layer's weights and biases."""
        layers: list[Floats] = []
        for inputs, outputs in self.shapes():
            weights, biases, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
            layers += weights.reshape(inputs, outputs), biases
        return layers

    def _forward(self, layers: list[Floats], inputs: Rows) -> list[Floats]:
        signals = [inputs - self.state["means"]]
        for weights, biases in zip(layers[::2], layers[1::2], strict=True):
            sums = signals[-1] @ weights + biases
            signals.append(sums if biases is layers[-1] else np.maximum(sums, 0))
        return signals
