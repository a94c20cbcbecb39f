"""The short version of benchmarks/chaos.py."""

import sys
from pathlib import Path

from tests.arena.faults.ground import PROMPTLY

ROOT = Path(__file__).parents[3]


def test_a_league_that_is_killed_at_random_ends_like_an_unbroken_one(ground):
    flags = ["--kills", 5, "--deals", 5, "--seed", 1, "--grace", PROMPTLY]
    process = ground.start(sys.executable, "-m", "benchmarks.chaos", *flags, cwd=ROOT)
    outcome = ground.finish(process, 280)
    assert outcome.status == 0, outcome
    assert all(reason in outcome.out for reason in ("crash", "illegal", "protocol"))
    assert outcome.out.count(": ok") == 3
