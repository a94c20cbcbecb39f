"""Fitting the network to lessons: TD(lambda) targets, and Adam on the squared error."""

from itertools import pairwise

import numpy as np

from grabuge_bots.learned.features import INPUTS, Rows, widen
from grabuge_bots.learned.network import Floats, Network
from grabuge_bots.training.selfplay import Lessons

_HIDDEN = (96, 32)
_LAMBDA = 0.5
_BATCH = 1024
_DECAY = 0.4  # of the weights, for each unit of learning rate
_AVERAGING = 0.005  # each step's share in the running average that plays


class Fit:
    """The weights being trained. `state` is all of them, and all that a checkpoint needs."""

    def __init__(self, state: dict[str, Floats]) -> None:
        self.state = state

    @classmethod
    def start(cls, lessons: Lessons, rng: np.random.Generator) -> "Fit":
        """Random weights. Inputs are centred on their means in `lessons`, which speeds learning."""
        parts = []
        for inputs, outputs in pairwise((INPUTS, *_HIDDEN, 1)):
            parts += [rng.normal(0, 0.5 / np.sqrt(inputs), inputs * outputs), np.zeros(outputs)]
        weights = np.concatenate(parts).astype(np.float32)
        return cls(
            {
                "weights": weights,
                "average": weights.copy(),
                "momentum": np.zeros_like(weights),
                "variance": np.zeros_like(weights),
                "steps": np.zeros(1, np.float32),
                "means": widen(lessons.rows).mean(axis=0, dtype=np.float32),
            }
        )

    def network(self) -> Network:
        """The running average of the weights, as a network that takes its inputs uncentred."""
        weights1, biases1, weights2, biases2, weights3, biases3 = _layers(self.state["average"])
        biases1 = biases1 - self.state["means"] @ weights1
        return Network([weights1, biases1, weights2, biases2, weights3[:, 0], biases3])

    def gains(self, inputs: Rows) -> Floats:
        """What the running average makes of `inputs`, before any rounding."""
        layers = _layers(self.state["average"])
        return np.concatenate([self._forward(layers, part)[-1][:, 0] for part in _batches(inputs)])

    def learn(self, lessons: Lessons, rate: float, rng: np.random.Generator) -> float:
        """One pass over `lessons`. Returns the mean squared error that it began with."""
        inputs = np.concatenate([widen(rows) for rows in _batches(lessons.rows)])
        gains = self.gains(inputs)
        targets = td_targets(lessons, gains)
        order = rng.permutation(len(inputs))
        for batch in np.array_split(order, 1 + len(order) // _BATCH):
            self._step(self.gradient(inputs[batch], targets[batch]), rate)
        return float(np.mean((targets - gains) ** 2))

    def _forward(self, layers: list[Floats], inputs: Rows) -> list[Floats]:
        signals = [inputs - self.state["means"]]
        for weights, biases in zip(layers[::2], layers[1::2], strict=True):
            sums = signals[-1] @ weights + biases
            signals.append(sums if biases is layers[-1] else np.maximum(sums, 0))
        return signals

    def gradient(self, inputs: Rows, targets: Floats) -> Floats:
        """The gradient of half the mean squared error, laid out like the weights."""
        layers = _layers(self.state["weights"])
        *signals, gains = self._forward(layers, inputs)
        error = (gains - targets[:, None]) / len(targets)
        parts: list[Floats] = []
        for depth in reversed(range(len(signals))):
            parts[:0] = (signals[depth].T @ error).ravel(), error.sum(axis=0)
            if depth:
                error = error @ layers[2 * depth].T * (signals[depth] > 0)
        return np.concatenate(parts)

    def _step(self, gradient: Floats, rate: float) -> None:
        state = self.state
        state["steps"] += 1
        steps = float(state["steps"][0])
        state["momentum"] += 0.1 * (gradient - state["momentum"])
        # The floor keeps the variance of a dead unit from shrinking into slow, subnormal numbers.
        state["variance"] += max(0.002, 1 / steps) * (gradient**2 + 1e-12 - state["variance"])
        change = state["momentum"] / np.sqrt(state["variance"]) + _DECAY * state["weights"]
        state["weights"] -= rate * change
        state["average"] += max(_AVERAGING, 5 / (steps + 4)) * (state["weights"] - state["average"])


def td_targets(lessons: Lessons, gains: Floats) -> Floats:
    """What each gain should have been, judging by the values that followed it."""
    values = lessons.leads + lessons.signs * gains
    following = np.arange(len(gains)) + lessons.steps
    returns = values
    for _ in range(20):  # Each round looks one lesson further; lambda has long since faded it out.
        blend = values + _LAMBDA * (returns - values)
        returns = np.where(lessons.steps == 0, lessons.finals, blend[following])
    return (returns - lessons.leads) * lessons.signs


def _layers(flat: Floats) -> list[Floats]:
    """Views of each layer's weights and biases."""
    layers: list[Floats] = []
    for inputs, outputs in pairwise((INPUTS, *_HIDDEN, 1)):
        weights, biases, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
        layers += weights.reshape(inputs, outputs), biases
    return layers


def _batches(rows: Rows) -> list[Rows]:
    return [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
