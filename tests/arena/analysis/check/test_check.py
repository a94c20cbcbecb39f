import json
import re
import shlex
import shutil
import sys

import pytest

from grabuge_arena.analysis.check.steps import STEPS
from grabuge_bots.builtin import BUILTINS
from tests.pages import ROOT, code_blocks, page_text
from tests.programs import command
from tests.tools import needs

pytestmark = pytest.mark.slow

FLAWED = ROOT / "tests/fakes/flawed.py"


def flawed(flaw):
    return shlex.join([sys.executable, "-I", "-S", str(FLAWED), flaw])


def check(bot, *flags, status=0, cwd=None):
    report = json.loads(
        command("grabuge", "check", bot, "--json", *flags, status=status, cwd=cwd).stdout
    )
    assert report["passed"] == (status == 0)
    return report["steps"]


def remarks(steps):
    """What wasn't plainly passed, but for a slow answer, which a loaded machine can cause."""
    return {
        step["name"]: step["detail"]
        for step in steps
        if step["status"] != "passed" and (step["name"], step["status"]) != ("little time", "noted")
    }


@pytest.mark.parametrize("name", BUILTINS)
def test_every_builtin_passes_and_meets_every_rare_position(name):
    # A searching bot that is held up stops early, and then doesn't repeat itself.
    assert set(remarks(check(name))) <= {"repeatability"}


@pytest.mark.parametrize(
    ("flaw", "step", "said"),
    [
        ("start", "handshake", "exited with status 1"),
        ("unflushed", "handshake", "flush"),
        ("version", "handshake", "version"),
        ("unready", "ready", 'no "readyok"'),
        ("hangs", "moves", 'no "bestmove"'),
        ("no-id", "moves", "request's id"),
        ("twice", "moves", "second or late answer"),
        ("illegal", "moves", "seat 1 is an opponent"),
        ("bad-option", "options", "can't be read"),
        ("bad-default", "options", 'can\'t be "0"'),
        ("setoption", "options", "exited"),
        ("strict", "unknown lines", "exited"),
        ("positional", "unknown keys", "request's id"),
        ("four-seats", "table sizes", "exited"),
        ("one-discard", "one discard", "exited"),
        ("penalty", "penalty", "exited"),
        ("stock", "empty stock", "exited"),
        ("hand", "no hand", "exited"),
        ("gather", "gather", "exited"),
        ("short-buffer", "tall piles", "exited"),
        ("zero-time", "little time", "exited"),
        ("ignores-clock", "little time", "no time on its clock"),
        ("one-game", "several games", "exited"),
        ("first-seat", "seats", "is an opponent"),
        ("stays", "quit", "still running"),
        ("lingers", "end of input", "still running"),
    ],
)
def test_a_flawed_bot_fails_at_the_step_for_its_flaw(flaw, step, said):
    steps = check(flawed(flaw), "--startup", 3, status=1)
    [failure] = [found for found in steps if found["status"] == "failed"]
    assert failure["name"] == step
    assert said in failure["detail"]
    assert failure["hint"]
    assert failure["sent"][0] == "grabuge 1"
    assert {later["status"] for later in steps[failure["number"] :]} == {"skipped"}


@pytest.mark.parametrize(
    ("flaw", "step", "said"),
    [
        ("unseeded", "repeatability", "played the same game differently"),
        ("remembers", "repeatability", "only in a new process"),
        ("eof-error", "end of input", "exited with status 1"),
    ],
)
def test_a_harmless_flaw_is_told_and_is_no_failure(flaw, step, said):
    assert said in remarks(check(flawed(flaw)))[step]


def test_a_bot_without_a_flaw_gets_no_remark():
    assert remarks(check(flawed("none"))) == {}


@pytest.mark.parametrize("players", [2, 4, 6, 8])
def test_at_one_table_size_every_rare_position_arises_and_no_other_size(players):
    steps = check(flawed(f"only-{players}"), "--players", players)
    assert remarks(steps) == {}
    assert steps[6]["detail"] == f"plays at a table of {players}"


def test_a_bot_for_one_table_size_is_told_of_the_flag():
    assert "--players" in check(flawed("only-4"), status=1)[6]["hint"]


@pytest.mark.parametrize(
    ("flaw", "step"), [("no-id", "moves"), ("penalty", "penalty"), ("short-buffer", "tall piles")]
)
def test_a_flaw_is_found_at_its_step_at_one_table_size(flaw, step):
    steps = check(flawed(flaw), "--players", 8, status=1)
    assert [found["name"] for found in steps if found["status"] == "failed"] == [step]


def test_a_failure_shows_the_request_the_log_and_the_likely_cause():
    out = command("grabuge", "check", flawed("hand"), status=1).stdout
    assert re.search(r"^ *\d+ FAIL no hand", out, re.MULTILINE)
    assert re.search(r"> newgame .*> position .* hand - .*> legal .*> go id", out, re.DOTALL)
    assert "RuntimeError: the flaw hand" in out
    assert 'Likely cause: An empty hand is written "-"' in out
    assert "\x1b" not in out
    assert "< bestmove 1 t1a" in command("grabuge", "check", flawed("illegal"), status=1).stdout


def test_the_lines_sent_bring_the_failure_back():
    [sent] = [step["sent"] for step in check(flawed("gather"), status=1) if step["sent"]]
    again = command(*shlex.split(flawed("gather")), typed="\n".join(sent), status=1)
    assert "the flaw gather" in again.stderr


@pytest.mark.parametrize("bot", ["./missing", "no-such-bot", "-", "", str(FLAWED)])
def test_a_command_that_cannot_run_is_bad_input(bot):
    done = command("grabuge", "check", bot, "--json", status=2)
    assert done.stderr.startswith("Error: ")
    assert not done.stdout


@needs("bwrap")
def test_check_works_in_the_sandbox(tmp_path):
    tmp_path.chmod(0o755)
    shutil.copy(ROOT / "bots/grabuge_bots/starters/sh/bot.sh", tmp_path)
    assert remarks(check("sh bot.sh", "--sandbox", cwd=tmp_path)) == {}
    command("grabuge", "check", "./missing", "--sandbox", cwd=tmp_path, status=2)


def test_the_manual_lists_the_steps_and_the_json_keys():
    page = "docs/writing-bots.md"
    table = page_text(page).partition("| steps, in order |")[2].partition("\n\n")[0]
    names = "".join(re.findall(r"^\|[^|]+", table, re.MULTILINE))
    assert re.findall(r"`(.+?)`", names) == [step.name for step in STEPS]
    [example] = map(json.loads, code_blocks(page, "json"))
    real = json.loads(command("grabuge", "check", flawed("start"), "--json", status=1).stdout)
    assert list(example) == list(real)
    assert list(example["steps"][0]) == list(real["steps"][0])
