"""A training run of `master`. No step depends on its length, so a run can be made longer."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from time import monotonic

import numpy as np

from grabuge_bots.training.checkpoints import Checkpoints
from grabuge_bots.training.compiled import SIZES, Lessons, library
from grabuge_bots.training.master.fit import MuonFit
from grabuge_bots.training.master.selfplay import Played, joined, play_games
from grabuge_bots.training.settings import Settings

_EXPERT_GENERATIONS = 4  # A network fitted to fewer games than these plays too badly to learn from.
_JOB = 50  # games
_REPLAYED = 10  # the latest generations, from which batches are drawn
_PASSES = 2.5  # how often a lesson is drawn, on average
_BATCH = 2048
_RATE = 2e-3
_RATE_HALVED = 40  # the generation by which the rate has fallen to a half


def train(folder: Path, settings: Settings, concurrency: int) -> Iterator[str]:
    """Write `folder`/weights.npz, and yield a line of progress for each generation.

    A generation plays with the weights of two generations before, while the one between is fitted.
    Lessons are too many to store: after a stop, the latest generations are played again.
    """
    library()  # once, before the threads ask for it
    run = f"format 2 --bot master --seed {settings.seed} --games {settings.games}"
    store = Checkpoints(folder, run)
    done, state = store.resume()
    fit = MuonFit(state, SIZES) if state else None
    latest: deque[Lessons] = deque(maxlen=_REPLAYED)
    first = max(1, done + 2 - _REPLAYED) if done < settings.generations else done + 1
    pool = ThreadPoolExecutor(concurrency)
    began = monotonic()

    def start(generation: int) -> list[Future[Played]]:
        if generation > settings.generations:
            return []
        network = store.network(generation - 2) if generation > _EXPERT_GENERATIONS else None
        jobs = settings.jobs(generation, _JOB)
        return [pool.submit(play_games, network, settings.seed, job) for job in jobs]

    try:
        coming = start(first)
        for generation in range(first, settings.generations + 1):
            jobs, coming = coming, start(generation + 1)
            played = [job.result() for job in jobs]
            latest.append(joined([part.lessons for part in played]))
            if generation <= done:
                continue
            rng = np.random.default_rng([settings.seed, generation])
            fit = fit or MuonFit.start(latest[-1].inputs, SIZES, rng)
            error = _learn(fit, latest, _RATE / (1 + 3 * generation / _RATE_HALVED) ** 0.5, rng)
            store.save(generation, fit)
            scores = [score for part in played for score in part.against_expert]
            seconds = (monotonic() - began) / (generation + 1 - first)
            yield settings.progress(generation, error, scores, "expert", seconds)
    finally:
        pool.shutdown(cancel_futures=True)
    store.network(settings.generations).save(folder / "weights.npz")


def _learn(fit: MuonFit, latest: deque[Lessons], rate: float, rng: np.random.Generator) -> float:
    """Take one generation's steps. Returns the mean squared error on some of its new lessons."""
    inputs, gains = latest[-1]
    error = float(np.mean((fit.gains(inputs[::10]) - gains[::10]) ** 2))
    for _ in range(1 + int(_PASSES * len(gains) / _BATCH)):
        parts = []
        for lessons in latest:
            drawn = rng.integers(len(lessons.gains), size=_BATCH // len(latest))
            parts.append(Lessons(lessons.inputs[drawn], lessons.gains[drawn]))
        fit.step(*joined(parts), rate)
    return error
