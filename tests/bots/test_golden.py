"""The searching bots and `best_plans` play as they always have, in every build of the core."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bots import golden

DIGESTS = json.loads(Path(__file__).with_name("fixtures").joinpath("golden.json").read_text())
CASES = golden.cases()

PORTABLE = """
import ctypes, runpy, sys
from grabuge_bots.core import library
library.load = lambda folder: ctypes.CDLL(f"{folder}/portable.so")
runpy.run_path(sys.argv[1], run_name="__main__")
"""


@pytest.mark.parametrize("title", DIGESTS)
def test_every_reply_and_value_is_as_recorded(title):
    assert golden.digest(CASES[title]()) == DIGESTS[title]


@pytest.mark.slow
def test_the_portable_build_plays_the_same_games():
    command = [sys.executable, "-c", PORTABLE, golden.__file__]
    assert json.loads(subprocess.check_output(command)) == DIGESTS
