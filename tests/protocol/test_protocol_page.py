"""PROTOCOL.md's bot works, and its transcript is real."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from grabuge_protocol.wire.options import parse_option
from tests.pages import code_blocks, page_text

PAGE = "PROTOCOL.md"
[TRANSCRIPT] = (block.splitlines() for block in code_blocks(PAGE, "transcript"))


@pytest.fixture
def shell(tmp_path):
    """Runs commands in a folder that holds the page's bot, with a user's buffered output."""
    (tmp_path / "bot.py").write_text(code_blocks(PAGE, "python")[0])
    env = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

    def run(commands, given=""):
        done = subprocess.run(
            ["sh", "-ec", commands],
            input=given,
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def without_times(lines):
    return [re.sub(r"time \d+", "time", line) for line in lines]


def test_the_command_gives_the_transcript(shell):
    trace = shell(code_blocks(PAGE, "sh")[0])
    seat_0 = [line[1:] for line in trace if line.startswith(("0>", "0<"))]
    gap = TRANSCRIPT.index("...")
    shown = [*seat_0[:gap], "...", *seat_0[gap + 1 - len(TRANSCRIPT) :]]
    assert without_times(shown) == without_times(TRANSCRIPT)


def test_the_bot_answers_the_transcript_and_ignores_new_lines_and_keys(shell):
    sent = "".join(f"{line[2:]}\nweather fine\n" for line in TRANSCRIPT if line[0] == ">")
    answers = shell("python3 bot.py", sent.replace("\ngo ", "\ngo nodes 9 "))
    assert answers == [line[2:] for line in TRANSCRIPT if line[0] == "<"]


def test_a_replay_gives_the_bot_its_whole_game_again(shell, tmp_path):
    answers = [line for line in shell(code_blocks(PAGE, "sh")[1]) if line.startswith("bestmove")]
    turns = re.findall(r"^turn \d+ seat 0 .*", (tmp_path / "game.txt").read_text(), re.MULTILINE)
    assert answers
    assert [line.split()[2] for line in answers] == re.findall(r"@\d+ (\w+)", " ".join(turns))


def test_the_example_options_are_one_of_each_type():
    options = map(parse_option, code_blocks(PAGE, "options")[0].splitlines())
    assert [option.type for option in options] == ["check", "spin", "float", "combo", "string"]


@pytest.mark.parametrize("word", ["newgame", "position", "go", "gameover"])
def test_the_reference_explains_each_key_of_a_line(word):
    line = next(line for line in TRANSCRIPT if line.startswith(f"> {word} "))
    keys = line.split()[2::2] + ["turntime"] * (word == "go")
    table = page_text(PAGE).partition(f"| `{word}` key |")[2].partition("\n\n")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.MULTILINE) == keys
