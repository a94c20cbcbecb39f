"""Fitting a network by Adam on the squared error, with a running average of its weights."""

from itertools import pairwise
from typing import Self

import numpy as np

from grabuge_bots.learned.features import Rows
from grabuge_bots.learned.network import Floats, Network

BATCH = 1024


class Fit:
    """The weights being trained. `state` is all of them, and all that a checkpoint needs.

    `sizes` are the numbers of inputs and of units in the two hidden layers.
    """

    decay = 0.4  # of the weights, for each unit of learning rate

    def __init__(self, state: dict[str, Floats], sizes: tuple[int, int, int]) -> None:
        self.state = state
        self._sizes = sizes

    @classmethod
    def start(cls, sample: Rows, sizes: tuple[int, int, int], rng: np.random.Generator) -> Self:
        """Random weights. Inputs are centred on their means in `sample`, which speeds learning."""
        parts = []
        for inputs, outputs in pairwise((*sizes, 1)):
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
        return cls(state, sizes)

    def network(self) -> Network:
        """The running average of the weights, as a network that takes its inputs uncentred."""
        weights1, biases1, *second, weights3, biases3 = self.layers(self.state["average"])
        biases1 = biases1 - self.state["means"] @ weights1
        return Network([weights1, biases1, *second, weights3[:, 0], biases3])

    def gains(self, inputs: Rows) -> Floats:
        """What the running average makes of `inputs`, before any rounding."""
        layers = self.layers(self.state["average"])
        return np.concatenate([self._forward(layers, part)[-1][:, 0] for part in batches(inputs)])

    def step(self, inputs: Rows, targets: Floats, rate: float) -> None:
        """Learn from one batch."""
        state, gradient = self.state, self.gradient(inputs, targets)
        state["steps"] += 1
        steps = float(state["steps"][0])
        state["momentum"] += 0.1 * (gradient - state["momentum"])
        # The floor keeps the variance of a dead unit from shrinking into slow, subnormal numbers.
        state["variance"] += max(0.002, 1 / steps) * (gradient**2 + 1e-12 - state["variance"])
        state["weights"] -= rate * (self.direction() + self.decay * state["weights"])
        state["average"] += self.averaging(steps) * (state["weights"] - state["average"])

    def direction(self) -> Floats:
        """The way up the error, laid out like the weights."""
        spread = np.sqrt(self.state["variance"])
        return np.divide(self.state["momentum"], spread, dtype=np.float32)

    def averaging(self, steps: float) -> float:
        """The latest step's share in the running average."""
        return max(0.005, 5 / (steps + 4))

    def gradient(self, inputs: Rows, targets: Floats) -> Floats:
        """The gradient of half the mean squared error, laid out like the weights."""
        layers = self.layers(self.state["weights"])
        *signals, gains = self._forward(layers, inputs)
        error = (gains - targets[:, None]) / len(targets)
        parts: list[Floats] = []
        for depth in reversed(range(len(signals))):
            parts[:0] = (signals[depth].T @ error).ravel(), error.sum(axis=0)
            if depth:
                error = error @ layers[2 * depth].T * (signals[depth] > 0)
        return np.concatenate(parts)

    def layers(self, flat: Floats) -> list[Floats]:
        """Views of each layer's weights and biases."""
        layers: list[Floats] = []
        for inputs, outputs in pairwise((*self._sizes, 1)):
            weights, biases, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
            layers += weights.reshape(inputs, outputs), biases
        return layers

    def _forward(self, layers: list[Floats], inputs: Rows) -> list[Floats]:
        signals = [inputs - self.state["means"]]
        for weights, biases in zip(layers[::2], layers[1::2], strict=True):
            sums = signals[-1] @ weights + biases
            signals.append(sums if biases is layers[-1] else np.maximum(sums, 0))
        return signals


def batches(rows: Rows) -> list[Rows]:
    """`rows` in parts that are small enough to work on at once."""
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
