"""The trainer learns, repeats for a seed, and goes on after a stop."""

import subprocess
import sys

import numpy as np
import pytest

from grabuge_bots.learned.features import widen
from grabuge_bots.learned.network import Network
from grabuge_bots.training.expert.fit import SIZES, learn, td_targets
from grabuge_bots.training.expert.run import train
from grabuge_bots.training.expert.selfplay import Lessons, play_games
from grabuge_bots.training.fit import Fit
from grabuge_bots.training.master.fit import MuonFit
from grabuge_bots.training.settings import Settings
from tests.tools import needs


@pytest.fixture(scope="module")
def lessons():
    return play_games(None, 1, range(4)).lessons


def run_trainer(folder, *flags):
    command = [sys.executable, "-m", "grabuge_bots.training", folder, *map(str, flags)]
    return subprocess.run(command, capture_output=True, text=True)


def test_targets_blend_the_values_that_follow_with_the_result():
    def floats(*values):
        return np.array(values, np.float32)

    game = Lessons(None, floats(0, 1, 1), floats(1, -1, 1), np.array([2, 1, 0]), floats(8, 8, 8))
    # Team 0's values are 0, -1 and 4. The first lesson skips the second, and lambda is a half.
    assert td_targets(game, floats(0, 2, 3)).tolist() == [6, -5, 7]


def test_the_gradient_is_the_slope_of_the_error(lessons):
    rng = np.random.default_rng(0)
    state = Fit.start(widen(lessons.rows), SIZES, rng).state
    fit = Fit({name: array.astype(np.float64) for name, array in state.items()}, SIZES)
    inputs, targets = widen(lessons.rows[:50]), rng.normal(size=50)
    direction = 1e-7 * rng.normal(size=len(state["weights"]))
    slope = fit.gradient(inputs, targets) @ direction
    before = fit.gains(inputs)
    fit.state["average"] += direction
    rise = np.mean((fit.gains(inputs) - targets) ** 2 - (before - targets) ** 2) / 2
    assert rise == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize(("method", "share"), [(Fit, 0.5), (MuonFit, 0.8)])
def test_fitting_lowers_the_error_and_the_rounded_network_agrees(lessons, method, share):
    rng = np.random.default_rng(0)
    fit = method.start(widen(lessons.rows), SIZES, rng)
    errors = [learn(fit, lessons, 1e-3, rng) for _ in range(120)]
    assert errors[-1] < errors[0] * share
    inputs = widen(lessons.rows)
    rounded = fit.network().gains(inputs.astype(np.float32))
    assert rounded == pytest.approx(fit.gains(inputs), abs=0.1)


def test_a_stopped_run_ends_with_the_weights_of_an_unbroken_one_on_more_cores(tmp_path):
    flags = "--seed", 7, "--generations", 5, "--games", 1
    whole = run_trainer(tmp_path / "whole", *flags, "--concurrency", 2)
    assert (whole.returncode, whole.stdout) == (0, f"{tmp_path / 'whole' / 'weights.npz'}\n")
    assert whole.stderr.startswith("generation 1 of 5: error ")

    stop_early = (
        "import sys, itertools, pathlib\n"
        "from grabuge_bots.learned.threads import use_one_blas_thread\n"
        "use_one_blas_thread()\n"
        "from grabuge_bots.training.expert.run import Settings, train\n"
        "run = train(pathlib.Path(sys.argv[1]), Settings(7, 5, 1), 1)\n"
        "list(itertools.islice(run, 3))\n"
        "run.close()"
    )
    subprocess.run([sys.executable, "-c", stop_early, tmp_path / "parts"], check=True)
    assert not (tmp_path / "parts" / "weights.npz").exists()
    rest = run_trainer(tmp_path / "parts", *flags, "--concurrency", 1)
    assert rest.stderr.startswith("generation 4 of 5")

    one, other = (dict(np.load(tmp_path / run / "weights.npz")) for run in ("whole", "parts"))
    assert all((one[name] == other[name]).all() for name in one)
    Network.load(tmp_path / "whole" / "weights.npz")


@needs("cc")
def test_a_run_of_master_that_is_made_longer_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    def weights(folder, generations, cores):
        flags = "--bot", "master", "--games", 2, "--concurrency", cores
        done = run_trainer(tmp_path / folder, *flags, "--generations", generations)
        assert done.returncode == 0, done.stderr
        steps = Network.load(tmp_path / folder / "weights.npz").steps
        return done.stderr, np.concatenate([array.ravel() for array in steps])

    _, whole = weights("whole", 14, 2)
    _, short = weights("parts", 12, 1)
    progress, longer = weights("parts", 14, 1)
    assert progress.startswith("generation 13 of 14: error ")
    assert (longer == whole).all()
    assert (longer != short).any()


def test_master_without_a_compiler_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", str(tmp_path / "missing"))
    done = run_trainer(tmp_path, "--bot", "master")
    assert done.returncode == 2
    assert done.stderr.startswith("Error: compiled self-play needs GCC or Clang (set CC to one)")


def test_a_folder_of_another_run_or_a_damaged_one_is_refused(tmp_path):
    list(train(tmp_path, Settings(1, 1, 1), 1))
    other = run_trainer(tmp_path, "--seed", 2)
    assert other.returncode == 2
    assert "holds another run (format 1 --seed 1 --generations 1 --games 1)" in other.stderr
    (tmp_path / "state.npz").write_text("rubbish")
    damaged = run_trainer(tmp_path)
    assert damaged.returncode == 2
    assert "state.npz is damaged" in damaged.stderr
    assert "Traceback" not in other.stderr + damaged.stderr
