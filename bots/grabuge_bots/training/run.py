"""A training run: generations of games and fitting, each kept as a checkpoint."""

import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np

from grabuge_bots.training.checkpoints import Checkpoints
from grabuge_bots.training.fit import Fit
from grabuge_bots.training.selfplay import Lessons, Played, play_games

_PLANNER_GENERATIONS = (
    3  # A network fitted to fewer games than these plays too badly to learn from.
)
_JOB = 25  # games
_REPLAYED = 8  # generations in one pass of fitting
_RATE = 1e-3
_CLOSING_PASSES = 10


class Settings(NamedTuple):
    """All that decides the weights."""

    seed: int
    generations: int
    games: int


def train(folder: Path, settings: Settings, concurrency: int) -> Iterator[str]:
    """Write `folder`/weights.npz, and yield a line of progress for each generation.

    A generation is played while the one before it is fitted, so no core waits. It always plays
    with the weights of two generations before, so the number of cores changes nothing.
    """
    store = Checkpoints(folder, settings)
    done, fit = store.resume()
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
        games = range((generation - 1) * settings.games, generation * settings.games)
        jobs = [games[first : first + _JOB] for first in range(0, len(games), _JOB)]
        return [pool.submit(play_games, network, settings.seed, job) for job in jobs]

    try:
        coming = start(done + 1)
        for generation in range(done + 1, settings.generations + 1):
            jobs, coming = coming, start(generation + 1)
            played = [job.result() for job in jobs]
            lessons = Lessons.joined([part.lessons for part in played])
            store.save_lessons(generation, lessons)
            rng = np.random.default_rng([settings.seed, generation])
            fit = fit or Fit.start(lessons, rng)
            error = fit.learn(_replay(store, generation, rng), _RATE, rng)
            if generation == settings.generations:
                for left in range(_CLOSING_PASSES, 0, -1):
                    fit.learn(_replay(store, generation, rng), _RATE * left / _CLOSING_PASSES, rng)
            store.save(generation, fit)
            scores = [score for part in played for score in part.against_planner]
            minutes = (monotonic() - began) / (generation - done) / 60
            yield (
                f"generation {generation} of {settings.generations}: error {error:.3f},"
                f" {sum(scores):g} of {len(scores)} against planner,"
                f" {minutes * (settings.generations - generation):.0f} min left"
            )
    finally:
        pool.shutdown(cancel_futures=True)
    store.network(settings.generations).save(folder / "weights.npz")


def _replay(store: Checkpoints, generation: int, rng: np.random.Generator) -> Lessons:
    """Some generations' lessons. Later ones, which were played better, are likelier."""
    numbers = np.arange(1, generation + 1)
    chosen = rng.choice(numbers, min(_REPLAYED, generation), False, numbers / numbers.sum())
    return Lessons.joined([store.lessons(int(number)) for number in chosen])
