"""The luck network: its trainer, and what the shipped weights make of the trainer's games."""

import numpy as np
import pytest
from click.testing import CliRunner

from grabuge_bots.core.luck import script_luck
from grabuge_bots.core.weights import read_weights
from grabuge_trainer.luck.__main__ import main
from grabuge_trainer.luck.games import play

pytestmark = pytest.mark.slow


def train(folder, generations, *flags):
    words = [folder, "--games", 3, "--generations", generations, *flags]
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_a_run_that_stops_and_goes_on_gives_the_weights_of_an_unbroken_one(tmp_path):
    for name, generations in ("whole", 3), ("broken", 2), ("broken", 3):
        assert train(tmp_path / name, generations).exit_code == 0
    files = "whole/weights.npz", "broken/weights.npz", "whole/weights-2.npz"
    whole, broken, earlier = (read_weights(tmp_path / file, [3]) for file in files)
    assert whole == broken != earlier
    assert "holds another run" in train(tmp_path / "whole", 3, "--seed", 2).output


def test_a_run_can_refine_the_weights_of_another(tmp_path):
    train(tmp_path / "first", 2)
    first, second = tmp_path / "first/weights.npz", tmp_path / "second"
    assert train(second, 10, "--refine", first).exit_code == 0
    start, end = (read_weights(second / f"weights-{number}.npz", [3]) for number in (0, 10))
    assert read_weights(first, [3]) == start != end
    assert "holds another run" in train(second, 11).output
    assert "holds no weights" in train(second, 11, "--refine", tmp_path / "none.npz").output


def test_luck_averages_zero_and_explains_most_of_the_results():
    games = [(seed, *play(seed)) for seed in range(400)]
    lucks = [script_luck(rules, seed, script, quick=True) for seed, rules, script, _ in games]
    both = np.array([sum(luck.teams) for luck in lucks])
    assert abs(both.mean()) < 3 * both.std() / len(both) ** 0.5
    scores, net = np.array([game[-1] for game in games]), np.array([luck.net for luck in lucks])
    assert (scores - net).var() < 0.6 * scores.var()
