"""The short version of benchmarks/chaos.py."""

import sys
from pathlib import Path

from tests.league_folder import PROMPTLY

ROOT = Path(__file__).parents[3]


def test_a_league_that_is_killed_at_random_ends_like_an_unbroken_one(league):
    flags = ["--kills", 5, "--deals", 5, "--seed", 1, "--grace", PROMPTLY]
    process = league.start(sys.executable, "-m", "benchmarks.chaos", *flags, cwd=ROOT)
    outcome = league.finish(process, 280)
    assert outcome.returncode == 0, outcome
    assert all(reason in outcome.stdout for reason in ("crash", "illegal", "protocol"))
    assert outcome.stdout.count(": ok") == 3
