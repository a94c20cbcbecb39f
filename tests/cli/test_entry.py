"""Failures that come while a program is loading."""

import sys

import pytest

from tests.league_folder import fake, under

# Runs grabuge-arena, and does something as a module is imported.
PROGRAM = """
import os, signal, sys, time

def interrupt():
    signal.raise_signal(signal.SIGINT)

def interrupt_as_another_error():
    try:
        interrupt()
    except KeyboardInterrupt:
        raise ImportError("an extension module failed to load") from None

def interrupt_a_finalizer():
    type("Doomed", (), {{"__del__": lambda _: interrupt()}})()
    time.sleep(30)

def run_out_of_memory():
    raise MemoryError

sys.addaudithook(lambda event, given: event == "import" and given[0] == "{module}" and {action}())
from grabuge_cli.arena import main
main()
"""
# Imports a module that would fit in the one mebibyte that is left.
NEARLY_FULL = """
import mmap
from grabuge_cli.entry import plain_failures
from grabuge_cli.memory import prepare_for_limit

prepare_for_limit()
held = []
try:
    while True:
        held.append(mmap.mmap(-1, 1 << 20))
except OSError:
    held.pop()
with plain_failures():
    import colorsys
"""
NO_MEMORY = "Error: out of memory: free some, or raise ulimit -v. Any stored games are whole\n"


@pytest.mark.parametrize(
    ("module", "action", "status", "said"),
    [
        ("click", "interrupt", 130, "Interrupted.\n"),
        ("grabuge_protocol", "interrupt", 130, "Interrupted.\n"),
        ("grabuge_arena", "interrupt", 130, "Interrupted.\n"),
        ("grabuge_arena", "interrupt_as_another_error", 130, "Interrupted.\n"),
        ("click", "interrupt_a_finalizer", 130, "Interrupted.\n"),
        ("click", "run_out_of_memory", 2, NO_MEMORY),
    ],
)
def test_a_failure_during_the_first_imports_is_told_plainly(league, module, action, status, said):
    program = PROGRAM.format(module=module, action=action)
    outcome = league.finish(league.start(sys.executable, "-c", program, "--help"))
    assert (outcome.returncode, outcome.stderr) == (status, said)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_little_memory_is_told_plainly_and_enough_does_on_any_number_of_cores(league):
    league.write({"one": fake(), "two": fake()}, deals=1)
    league.run()
    unset = ["env", "-u", "OPENBLAS_NUM_THREADS"]
    for kibibytes in (30_000, 100_000):
        limited = [*unset, *under(f"-v {kibibytes}")]
        assert league.arena("standings", status=2, before=limited).stderr == NO_MEMORY
    league.arena("standings", before=[*unset, *under("-v 260000")])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_an_import_is_refused_before_the_last_memory_is_gone(league):
    outcome = league.finish(league.start(*under("-v 100000"), sys.executable, "-c", NEARLY_FULL))
    assert (outcome.returncode, outcome.stderr) == (2, NO_MEMORY)
