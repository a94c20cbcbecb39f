"""The core's other tests again, in a build that stops at any warning or undefined behaviour."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from bots.build_core import compile_library
from tests.tools import needs

FLAGS = "-O1 -g -Werror -Wpedantic -Wshadow -fsanitize=address,undefined -fno-sanitize-recover=all"
# Of the batched environment's tests, those that do the most in C for their time.
BATCH_TESTS = (
    "test_the_batch_plays_the_referees_games[8]",
    "test_a_chosen_start_may_have_a_penalty_on_offer",
    "test_misuse_names_the_cause_and_changes_no_game",
)

PYTEST = """
import ctypes, sys, pytest
from grabuge_bots.core import library
library.load = lambda folder: ctypes.CDLL(sys.argv[1])
from grabuge_bots.core import binding
assert binding.library._name == sys.argv[1]
sys.exit(pytest.main(["-xqs", "-p", "no:cacheprovider", *sys.argv[2:]]))
"""


@pytest.mark.slow
@needs("gcc")
def test_the_sanitizers_find_nothing(tmp_path):
    compile_library(tmp_path / "checked.so", *FLAGS.split(), compiler=["gcc"])
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    # With Python's own allocator off, a buffer that the binding makes too small is caught too.
    checks = {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    here = Path(__file__).parent
    tests = [here, *(f"{here.parent}/rl/test_gym.py::{name}" for name in BATCH_TESTS)]
    tests += ["--ignore", __file__, "--basetemp", tmp_path / "tests"]
    command = [sys.executable, "-c", PYTEST, tmp_path / "checked.so", *tests]
    done = subprocess.run(command, env=os.environ | checks, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
