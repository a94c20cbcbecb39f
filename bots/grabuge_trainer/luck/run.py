"""A training run, which starts from `master`'s network and teaches it the chance of winning."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from shutil import copyfile
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from grabuge_bots.core.engine import Evaluator, shipped_numbers
from grabuge_bots.core.luck import most_points, points
from grabuge_bots.core.weights import INPUTS_BY_FORMAT, read_weights
from grabuge_protocol.game.shuffle import derive
from grabuge_trainer.checkpoints import Checkpoints
from grabuge_trainer.fit import Fit, Floats, Rows
from grabuge_trainer.luck.games import play
from grabuge_trainer.run import Settings

_EFFORT = 45
_LAMBDA = 0.6
_REPLAYED = 25  # the latest generations, from which batches are drawn
_PASSES = 2.5  # how often a lesson is drawn, on average
_SETTLED = 0.02  # a chance so small that little luck is left to measure
_BATCH = 2048
_RATE, _REFINING_RATE = 8e-4, 2.4e-4


class Lessons(NamedTuple):
    """Rows of inputs, and for each the mover's true chance, its lead and the slope of chance.h."""

    inputs: Rows
    targets: Floats

    def save(self, folder: Path, generation: int) -> None:
        """Replace those of the generation that no batch is drawn from any more."""
        np.savez(folder / f"lessons-{generation % _REPLAYED}.npz", *self)

    @classmethod
    def load(cls, folder: Path, generation: int) -> Self:
        """What `save` wrote."""
        with np.load(folder / f"lessons-{generation % _REPLAYED}.npz") as file:
            return cls._make(file.values())


class ChanceFit(Fit):
    """The loss is the cross-entropy of the chance of winning."""

    format = 3

    @classmethod
    def from_numbers(cls, network: bytes) -> Self:
        """A network's weights, and zeros for the inputs that it lacks."""
        fit = cls.start(np.zeros((1, INPUTS_BY_FORMAT[3]), np.uint8), np.random.default_rng(0))
        inputs, first, _, *numbers = np.frombuffer(network, np.int16).tolist()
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


def train(folder: Path, settings: Settings, refine: Path | None = None) -> Iterator[str]:
    """Write `folder`/weights.npz, and yield a line of progress for each generation.

    The folder also keeps the latest lessons, so that a run goes on at once after a stop. No step
    depends on the run's length, so it can be made longer. It starts from `master`'s network, or
    with smaller steps from the estimator in the file `refine`.
    """
    run = f"luck --seed {settings.seed} --games {settings.games}"
    start, top_rate = shipped_numbers("master"), _RATE
    if refine:
        start, top_rate = read_weights(refine, [ChanceFit.format]), _REFINING_RATE
        run += f" --refine, from weights with the checksum {crc32(start):08x}"
    store = Checkpoints(folder, run)
    done, stored = store.resume()
    fit = ChanceFit(stored.state) if stored else ChanceFit.from_numbers(start)
    fit.save(store.weights(done))
    earlier = range(max(1, done + 2 - _REPLAYED), done + 1)
    latest = deque([Lessons.load(folder, number) for number in earlier], maxlen=_REPLAYED)
    for number in range(done + 1, settings.generations + 1):
        network = Evaluator(read_weights(store.weights(number - 1), [fit.format]), 0, narrow=True)
        games = range((number - 1) * settings.games, number * settings.games)
        taught = [_teach(network, derive(settings.seed, f"luck {x}", 64)) for x in games]
        parts, squares = zip(*taught, strict=True)
        latest.append(Lessons._make(map(np.concatenate, zip(*parts, strict=True))))
        latest[-1].save(folder, number)
        if number == 1:
            fit.centre(latest[0].inputs)
        rate = top_rate * min(number / _REPLAYED, (_REPLAYED / number) ** 0.75)
        _learn(fit, latest, rate, np.random.default_rng([settings.seed, number]))
        store.save(number, fit)
        yield f"generation {number} of {settings.generations}: error {np.mean(squares):.4f}"
    copyfile(store.weights(settings.generations), folder / "weights.npz")


def _learn(fit: Fit, latest: deque[Lessons], rate: float, rng: np.random.Generator) -> None:
    for _ in range(1 + int(_PASSES * len(latest[-1].targets) / _BATCH)):
        drawn = [(x, rng.integers(len(x.targets), size=_BATCH // len(latest))) for x in latest]
        inputs = np.concatenate([lessons.inputs[rows] for lessons, rows in drawn])
        fit.step(inputs, np.concatenate([lessons.targets[rows] for lessons, rows in drawn]), rate)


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
    is_open = np.array([_SETTLED < point.chance < 1 - _SETTLED for point in found])
    is_open[::8] = True  # A few settled positions keep their values true.
    return Lessons(
        rows[: len(found)][is_open], np.array(targets[::-1], np.float32)[is_open]
    ), squares
