"""The trainer learns, repeats for a seed, and goes on after a stop."""

import numpy as np
import pytest
from click.testing import CliRunner

from grabuge_bots import play_out
from grabuge_bots.core.binding import CGame
from grabuge_bots.core.engine import Evaluator, Player, shipped_numbers
from grabuge_protocol import Game, Rules
from grabuge_trainer.__main__ import main
from grabuge_trainer.fit import Fit
from grabuge_trainer.selfplay import play_games
from grabuge_trainer.teacher import Explorer, Lessons, Teacher
from tests.bots.core.networks import SHIPPED, exact_gains
from tests.tools import needs

pytestmark = [needs("cc"), pytest.mark.slow]


@pytest.fixture(scope="module")
def lessons():
    return play_games(None, 1, range(2)).lessons


def run_trainer(folder, *flags):
    return CliRunner().invoke(main, [str(folder), *map(str, flags)], catch_exceptions=False)


def test_the_gradient_is_the_slope_of_the_error(lessons):
    rng = np.random.default_rng(0)
    state = Fit.start(lessons.inputs, rng).state
    fit = Fit({name: array.astype(np.float64) for name, array in state.items()})
    inputs, targets = lessons.inputs[:50], rng.normal(size=50)
    direction = 1e-7 * rng.normal(size=len(state["weights"]))
    slope = fit.gradient(inputs, targets) @ direction
    before = fit.gains(inputs)
    fit.state["average"] += direction
    rise = np.mean((fit.gains(inputs) - targets) ** 2 - (before - targets) ** 2) / 2
    assert rise == pytest.approx(slope, rel=1e-3)


def test_fitting_lowers_the_error_and_the_saved_network_agrees(lessons, tmp_path):
    fit = Fit.start(lessons.inputs, np.random.default_rng(0))
    for _ in range(60):
        fit.step(*lessons, 2e-3)
    gains = fit.gains(lessons.inputs)
    assert np.mean((gains - lessons.gains) ** 2) < lessons.gains.var() / 2
    fit.save(tmp_path / "fitted.npz")
    assert exact_gains(tmp_path / "fitted.npz", lessons.inputs) == pytest.approx(gains, abs=0.1)


def test_taking_out_the_luck_leaves_the_targets_their_mean_and_less_noise():
    network, teacher = Evaluator(shipped_numbers("master"), 0, narrow=True), Teacher()
    player = Explorer(Player.network(network, 10), 1e-9)

    def errors(uses_luck):
        games = [CGame.deal(Rules(2), seed) for seed in range(60)]
        parts = [teacher.teach(game, player, player, 0, uses_luck=uses_luck) for game in games]
        inputs, gains = Lessons.joined(parts)
        return gains - exact_gains(SHIPPED["master"], inputs)

    plain, steady = errors(False), errors(True)
    assert steady.var() < plain.var() / 2
    assert abs(steady.mean() - plain.mean()) < 0.1


def test_a_run_that_is_made_longer_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    def weights(folder, generations, cores):
        flags = "--games", 1, "--concurrency", cores, "--generations", generations
        done = run_trainer(tmp_path / folder, *flags)
        assert (done.exit_code, done.stdout) == (0, f"{tmp_path / folder / 'weights.npz'}\n")
        with np.load(done.stdout.strip()) as file:
            return done.stderr, np.concatenate([array.ravel() for array in file.values()])

    _, whole = weights("whole", 13, 2)
    _, short = weights("parts", 11, 1)
    progress, longer = weights("parts", 13, 1)
    assert progress.startswith("generation 12 of 13: error ")
    assert (longer == whole).all()
    assert (longer != short).any()
    assert play_out(Game(Rules(2, turn_limit=9), 1), tmp_path / "whole/weights.npz").turns == 9


def test_a_folder_of_another_run_or_a_damaged_one_is_refused(tmp_path):
    run_trainer(tmp_path, "--generations", 1, "--games", 1)
    other = run_trainer(tmp_path, "--seed", 2)
    assert other.exit_code == 2
    assert "holds another run (format 2 --bot master --seed 1 --games 1)" in other.stderr
    (tmp_path / "state.npz").write_text("rubbish")
    damaged = run_trainer(tmp_path)
    assert damaged.exit_code == 2
    assert "state.npz is damaged" in damaged.stderr
