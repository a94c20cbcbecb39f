"""Fitting `expert` to lessons, whose TD(lambda) targets are worked out afresh for each pass."""

import numpy as np

from grabuge_bots.learned.features import INPUTS, widen
from grabuge_bots.learned.network import Floats
from grabuge_bots.training.expert.selfplay import Lessons
from grabuge_bots.training.fit import BATCH, Fit, batches

SIZES = (INPUTS, 96, 32)
_LAMBDA = 0.5


def learn(fit: Fit, lessons: Lessons, rate: float, rng: np.random.Generator) -> float:
    """One pass over `lessons`. Returns the mean squared error that it began with."""
    inputs = np.concatenate([widen(rows) for rows in batches(lessons.rows)])
    gains = fit.gains(inputs)
    targets = td_targets(lessons, gains)
    order = rng.permutation(len(inputs))
    for batch in np.array_split(order, 1 + len(order) // BATCH):
        fit.step(inputs[batch], targets[batch], rate)
    return float(np.mean((targets - gains) ** 2))


def td_targets(lessons: Lessons, gains: Floats) -> Floats:
    """What each gain should have been, judging by the values that followed it."""
    values = lessons.leads + lessons.signs * gains
    following = np.arange(len(gains)) + lessons.steps
    returns = values
    for _ in range(20):  # Each round looks one lesson further; lambda has long since faded it out.
        blend = values + _LAMBDA * (returns - values)
        returns = np.where(lessons.steps == 0, lessons.finals, blend[following])
    return (returns - lessons.leads) * lessons.signs
