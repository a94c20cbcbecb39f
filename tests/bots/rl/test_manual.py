"""The manual's examples. A short random search stands in for the training of docs/ppo/train.py."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest

from grabuge_protocol import Rules
from tests.pages import ROOT, code_blocks

PROGRAMS = Path(sys.executable).parent


def run(folder, *command):
    env = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_pages_code_runs():
    names = {}
    for block in code_blocks("docs/reinforcement-learning.md", "python"):
        exec(block, names)
    assert names["seen"].shape == (1024, 896)


@pytest.mark.slow
def test_the_example_goes_from_weights_to_a_rated_bot(tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "docs/ppo", tmp_path / "mine")
    bot = SimpleNamespace(**run_path(str(folder / "bot.py")))
    monkeypatch.setitem(sys.modules, "bot", bot)
    score = run_path(str(folder / "score.py"))["score"]

    def weights_for(scores):
        """A network whose seven scores are the same in every position."""
        weights = {name: np.zeros(shape, np.float32) for name, shape in bot.SHAPES.items()}
        weights["ranks"][:, 0], weights["out"][0] = 1, scores
        return weights

    rules = Rules(magazine=5, turn_limit=60)
    tries = [weights_for(scores) for scores in np.random.default_rng(1).normal(size=(20, 7))]
    scores = [score(weights, 40, rules=rules) for weights in tries]
    assert min(scores) < 0.05 < 0.15 < max(scores)
    np.savez(bot.WEIGHTS, **tries[np.argmax(scores)])

    league = folder / "league.yaml"
    short = "deals: 1\nseed: 1\nrules: {turn_limit: 30}\ntime: 600\nstartup: 120"
    league.write_text(league.read_text().replace("deals: 200", short))
    run(folder, "grabuge", "check", "learned", "--league", "league.yaml", "--players", "4")
    rows = json.loads(run(folder, "grabuge-arena", "run", "league.yaml", "--json"))["standings"]
    [learned] = [row for row in rows if row["name"] == "learned"]
    assert learned["games"] == 6
    assert not learned["faults"]
