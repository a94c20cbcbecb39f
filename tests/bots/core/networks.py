"""Weights files, and what plain arithmetic makes of them."""

from pathlib import Path

import numpy as np

from grabuge_bots.core.library import FOLDER
from grabuge_bots.core.weights import INPUTS_BY_FORMAT, NAMES

SHIPPED = {name: Path(FOLDER, f"{name}.npz") for name in ("expert", "master")}


def exact_gains(path, inputs):
    """The network's output for each row. Floats hold these sums of whole numbers exactly."""
    with np.load(path) as file:
        w1, b1, w2, b2, w3, b3 = (file[name] / 1024 for name in NAMES)
    hidden = np.maximum(inputs[:, : len(w1)] @ w1 + b1, 0)
    return np.maximum(hidden @ w2 + b2, 0) @ w3 + b3


def save_random(path, version, first, second, largest):
    """Every input counts in its values, so no wrong one can hide behind a small weight."""
    shapes = (INPUTS_BY_FORMAT[version], first), first, (first, second), second, second, 1
    rng = np.random.default_rng(0)
    arrays = [rng.integers(-largest - 1, largest, shape, np.int16, True) for shape in shapes]
    np.savez(path, format=version, **dict(zip(NAMES, arrays, strict=True)))
    return path
