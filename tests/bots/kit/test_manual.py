"""docs/python-kit.md tells the truth."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import grabuge_bots
import grabuge_protocol
from tests.pages import code_blocks, page_text, run_examples

pytestmark = pytest.mark.slow

PAGE = "docs/python-kit.md"


def test_the_examples_give_what_the_page_shows():
    assert "look_ahead" in run_examples(PAGE)


@pytest.mark.parametrize("index", [0, 1])
def test_the_example_bots_play_a_refereed_game(index, tmp_path):
    script = tmp_path / "mybot.py"
    script.write_text(code_blocks(PAGE, "python")[index])
    bot = shlex.join([sys.executable, str(script)])
    command = [Path(sys.executable).with_name("grabuge"), "game", bot, "greedy", "--time", "600"]
    done = subprocess.run([*command, "--seed", "1", "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert '"magazine"' in done.stdout


@pytest.mark.parametrize("function", [grabuge_bots.best_plans, grabuge_bots.play_out])
def test_the_page_shows_the_real_signatures(function):
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert f"`{function.__name__}{bare}`" in page_text(PAGE)


@pytest.mark.parametrize("package", [grabuge_bots, grabuge_protocol])
def test_the_page_lists_exactly_the_public_names(package):
    [row] = re.findall(rf"^\| `{package.__name__}` \|(.*)", page_text(PAGE), re.MULTILINE)
    assert re.findall(r"\w+", row) == package.__all__
