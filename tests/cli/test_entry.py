"""Failures that come while a program is loading."""

import sys

import pytest

from tests.league_folder import fake, under

# Runs grabuge-arena, and does something as a module is imported.
PROGRAM = """
import signal, sys

def interrupt():
    signal.raise_signal(signal.SIGINT)

def interrupt_as_another_error():
    try:
        interrupt()
    except KeyboardInterrupt:
        raise ImportError("an extension module failed to load") from None

def run_out_of_memory():
    raise MemoryError

sys.addaudithook(lambda event, given: event == "import" and given[0] == "{module}" and {action}())
from grabuge_cli.arena import main
main()
"""
NO_MEMORY = "Error: out of memory: free some, or raise ulimit -v. Any stored games are whole\n"


@pytest.mark.parametrize(
    ("module", "action", "status", "said"),
    [
        ("click", "interrupt", 130, "Interrupted.\n"),
        ("grabuge_protocol", "interrupt", 130, "Interrupted.\n"),
        ("grabuge_arena", "interrupt", 130, "Interrupted.\n"),
        ("grabuge_arena", "interrupt_as_another_error", 130, "Interrupted.\n"),
        ("click", "run_out_of_memory", 2, NO_MEMORY),
    ],
)
def test_a_failure_during_the_first_imports_is_told_plainly(league, module, action, status, said):
    program = PROGRAM.format(module=module, action=action)
    outcome = league.finish(league.start(sys.executable, "-c", program, "--help"))
    assert (outcome.returncode, outcome.stderr) == (status, said)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_a_modest_limit_on_memory_is_enough_on_any_number_of_cores(league):
    telling = ["sh", "-c", 'echo "threads=$OPENBLAS_NUM_THREADS." >&2; exec "$@"', "sh", *fake()]
    league.write({"one": telling, "two": fake()}, deals=1)
    unset = ["env", "-u", "OPENBLAS_NUM_THREADS"]
    league.arena("run", before=unset)
    assert "threads=." in league.log("one") and "threads=1" not in league.log("one")
    league.arena("standings", before=[*unset, *under("-v 260000")])
