"""A training run of `expert`: generations of games and fitting, each kept as a checkpoint."""

import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from time import monotonic

import numpy as np

from grabuge_bots.learned.features import widen
from grabuge_bots.training.checkpoints import Checkpoints
from grabuge_bots.training.expert.fit import SIZES, learn
from grabuge_bots.training.expert.selfplay import Lessons, Played, play_games
from grabuge_bots.training.fit import Fit
from grabuge_bots.training.settings import Settings

_PLANNER_GENERATIONS = 3  # A network fitted to fewer games plays too badly to learn from.
_JOB = 25  # games
_REPLAYED = 8  # generations in one pass of fitting
_RATE = 1e-3
_CLOSING_PASSES = 10


def train(folder: Path, settings: Settings, concurrency: int) -> Iterator[str]:
    """Write `folder`/weights.npz, and yield a line of progress for each generation.

    A generation is played while the one before it is fitted, so no core waits. It always plays
    with the weights of two generations before, so the number of cores changes nothing.
    """
    store = Checkpoints(folder, "format 1 --seed {} --generations {} --games {}".format(*settings))
    done, state = store.resume()
    fit = Fit(state, SIZES) if state else None
    began = monotonic()
    pool = ProcessPoolExecutor(
        concurrency,
        multiprocessing.get_context("spawn"),
        signal.signal,
        (signal.SIGINT, signal.SIG_IGN),
    )

    def start(generation: int) -> list[Future[Played]]:
        if generation > settings.generations:
            return []
        network = store.network(generation - 2) if generation > _PLANNER_GENERATIONS else None
        jobs = settings.jobs(generation, _JOB)
        return [pool.submit(play_games, network, settings.seed, job) for job in jobs]

    try:
        coming = start(done + 1)
        for generation in range(done + 1, settings.generations + 1):
            jobs, coming = coming, start(generation + 1)
            played = [job.result() for job in jobs]
            lessons = Lessons.joined([part.lessons for part in played])
            store.write(f"lessons-{generation}", lessons._asdict())  # too many for memory
            rng = np.random.default_rng([settings.seed, generation])
            fit = fit or Fit.start(widen(lessons.rows), SIZES, rng)
            error = learn(fit, _replay(store, generation, rng), _RATE, rng)
            if generation == settings.generations:
                for left in range(_CLOSING_PASSES, 0, -1):
                    learn(fit, _replay(store, generation, rng), _RATE * left / _CLOSING_PASSES, rng)
            store.save(generation, fit)
            scores = [score for part in played for score in part.against_planner]
            seconds = (monotonic() - began) / (generation - done)
            yield settings.progress(generation, error, scores, "planner", seconds)
    finally:
        pool.shutdown(cancel_futures=True)
    store.network(settings.generations).save(folder / "weights.npz")


def _replay(store: Checkpoints, generation: int, rng: np.random.Generator) -> Lessons:
    """Some generations' lessons. Later ones, which were played better, are likelier."""
    numbers = np.arange(1, generation + 1)
    chosen = rng.choice(numbers, min(_REPLAYED, generation), False, numbers / numbers.sum())
    return Lessons.joined([Lessons(**store.read(f"lessons-{number}")) for number in chosen])
