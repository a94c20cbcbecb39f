"""A training run. No step depends on its length, so a run can be made longer."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from shutil import copyfile
from time import monotonic
from typing import NamedTuple

import numpy as np

from grabuge_bots.core.weights import read_weights
from grabuge_trainer.checkpoints import Checkpoints
from grabuge_trainer.fit import Fit
from grabuge_trainer.selfplay import Played, play_games
from grabuge_trainer.teacher import Lessons, library

_EXPERT_GENERATIONS = 4  # A network fitted to fewer games than these plays too badly to learn from.
_JOB = 50  # games
_REPLAYED = 10  # the latest generations, from which batches are drawn
_PASSES = 2.5  # how often a lesson is drawn, on average
_BATCH = 2048
_RATE = 2e-3
_RATE_HALVED = 40  # the generation by which the rate has fallen to a half


class Settings(NamedTuple):
    """All that decides the weights."""

    seed: int
    generations: int
    games: int


def train(folder: Path, settings: Settings, concurrency: int) -> Iterator[str]:
    """Write `folder`/weights.npz, and yield a line of progress for each generation.

    A generation plays with the weights of two generations before, while the one between is fitted.
    Lessons are too many to store: after a stop, the latest generations are played again.
    """
    library()  # once, before the threads ask for it
    run = f"format 2 --bot master --seed {settings.seed} --games {settings.games}"
    store = Checkpoints(folder, run)
    done, fit = store.resume()
    latest: deque[Lessons] = deque(maxlen=_REPLAYED)
    first = max(1, done + 2 - _REPLAYED) if done < settings.generations else done + 1
    pool = ThreadPoolExecutor(concurrency)
    began = monotonic()

    def start(generation: int) -> list[Future[Played]]:
        if generation > settings.generations:
            return []
        is_own = generation > _EXPERT_GENERATIONS
        network = read_weights(store.weights(generation - 2)) if is_own else None
        games = range((generation - 1) * settings.games, generation * settings.games)
        jobs = [games[first : first + _JOB] for first in range(0, len(games), _JOB)]
        return [pool.submit(play_games, network, settings.seed, job) for job in jobs]

    try:
        coming = start(first)
        for generation in range(first, settings.generations + 1):
            jobs, coming = coming, start(generation + 1)
            played = [job.result() for job in jobs]
            latest.append(Lessons.joined([part.lessons for part in played]))
            if generation <= done:
                continue
            rng = np.random.default_rng([settings.seed, generation])
            fit = fit or Fit.start(latest[-1].inputs, rng)
            error = _learn(fit, latest, _RATE / (1 + 3 * generation / _RATE_HALVED) ** 0.5, rng)
            store.save(generation, fit)
            scores = [score for part in played for score in part.against_expert]
            seconds = (monotonic() - began) / (generation + 1 - first)
            yield (
                f"generation {generation} of {settings.generations}: error {error:.3f},"
                f" {sum(scores):g} of {len(scores)} against expert,"
                f" {seconds / 60 * (settings.generations - generation):.0f} min left"
            )
    finally:
        pool.shutdown(cancel_futures=True)
    copyfile(store.weights(settings.generations), folder / "weights.npz")


def _learn(fit: Fit, latest: deque[Lessons], rate: float, rng: np.random.Generator) -> float:
    """Take one generation's steps. Returns the mean squared error on some of its new lessons."""
    inputs, gains = latest[-1]
    error = float(np.mean((fit.gains(inputs[::10]) - gains[::10]) ** 2))
    for _ in range(1 + int(_PASSES * len(gains) / _BATCH)):
        parts = []
        for lessons in latest:
            drawn = rng.integers(len(lessons.gains), size=_BATCH // len(latest))
            parts.append(Lessons(lessons.inputs[drawn], lessons.gains[drawn]))
        fit.step(*Lessons.joined(parts), rate)
    return error
