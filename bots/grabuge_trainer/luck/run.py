"""A training run, which starts from `master`'s network and teaches it the chance of winning."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from grabuge_bots.core.engine import Evaluator, shipped_numbers
from grabuge_bots.core.luck import most_points, points
from grabuge_bots.core.weights import INPUTS_BY_FORMAT, read_weights
from grabuge_protocol.game.shuffle import derive
from grabuge_trainer.fit import Fit, Floats, Rows
from grabuge_trainer.luck.games import play

_EFFORT = 40
_LAMBDA = 0.75
_REPLAYED = 12  # the latest generations, from which batches are drawn
_PASSES = 3  # how often a lesson is drawn, on average
_BATCH = 2048
_RATE = 1e-3


class Lessons(NamedTuple):
    """Rows of inputs, and for each the mover's true chance, its lead and the slope of chance.h."""

    inputs: Rows
    targets: Floats


class ChanceFit(Fit):
    """The loss is the cross-entropy of the chance of winning."""

    format = 3

    @classmethod
    def from_master(cls) -> Self:
        """`master`'s weights, and zeros for the inputs that it lacks."""
        fit = cls.start(np.zeros((1, INPUTS_BY_FORMAT[3]), np.uint8), np.random.default_rng(0))
        inputs, first, _, *numbers = np.frombuffer(shipped_numbers("master"), np.int16).tolist()
        zeros = [0] * ((INPUTS_BY_FORMAT[3] - inputs) * first)
        numbers[inputs * first : inputs * first] = zeros
        fit.state["weights"][:] = fit.state["average"][:] = np.array(numbers) / 1024
        return fit

    def centre(self, sample: Rows) -> None:
        """Centre the inputs on their means in `sample`. No output changes."""
        means = sample.mean(axis=0, dtype=np.float32)
        for name in "weights", "average":
            weights, biases, *_ = self.layers(self.state[name])
            biases += (means - self.state["means"]) @ weights
        self.state["means"] = means

    def errors(self, gains: Floats, targets: Floats) -> Floats:
        chance, lead, slope = targets.T
        errors: Floats = (0.5 + np.tanh(slope * (lead + gains) / 2) / 2 - chance) * slope
        return errors


def train(path: Path, seed: int, generations: int, games: int) -> Iterator[str]:
    """Write the weights to `path` after each generation, and yield a line of progress."""
    fit, latest = ChanceFit.from_master(), deque[Lessons](maxlen=_REPLAYED)
    fit.save(path)
    for generation in range(generations):
        network = Evaluator(read_weights(path, [fit.format]), impatience=0, narrow=True)
        numbers = range(generation * games, (generation + 1) * games)
        parts, left = zip(
            *[_teach(network, derive(seed, f"luck {x}", 64)) for x in numbers], strict=True
        )
        latest.append(Lessons._make(map(np.concatenate, zip(*parts, strict=True))))
        if not generation:
            fit.centre(latest[0].inputs)
        rng = np.random.default_rng([seed, generation])
        rate = _RATE * min((generation + 1) / _REPLAYED, 1.1 - generation / generations)
        for _ in range(1 + int(_PASSES * len(latest[-1].targets) / _BATCH)):
            drawn = [rng.integers(len(x.targets), size=_BATCH // len(latest)) for x in latest]
            inputs = np.concatenate([x.inputs[i] for x, i in zip(latest, drawn, strict=True)])
            targets = np.concatenate([x.targets[i] for x, i in zip(latest, drawn, strict=True)])
            fit.step(inputs, targets, rate)
        fit.save(path)
        yield f"generation {generation + 1} of {generations}: squared error {np.mean(left):.4f}"


def _teach(network: Evaluator, seed: int) -> tuple[Lessons, float]:
    """Play a game, and label its requests by TD(lambda) without the luck.

    Also gives the sum of the squared changes of the chance that luck doesn't explain.
    """
    rules, script, score = play(seed)
    rows = np.empty((most_points(script), INPUTS_BY_FORMAT[3]), np.uint8)
    found = points(network, rules, seed, script, _EFFORT, rows.ctypes.data)
    targets, later, ahead, squares = [], score - 0.5, 0.0, 0.0
    for point in reversed(found):  # Values are team 0's chance, less a half.
        side = -1 if point.team else 1
        value = side * (point.chance - 0.5)
        ahead, squares = later - value + _LAMBDA * ahead, squares + (later - value) ** 2
        targets.append((point.chance + side * ahead, point.lead, point.slope))
        later = value - side * point.luck
    return Lessons(rows[: len(found)].copy(), np.array(targets[::-1], np.float32)), squares
