import os
import sys
from itertools import count, islice

import pytest

from grabuge_arena.analysis.parallel import map_in_processes
from grabuge_protocol import GrabugeError
from tests.league_folder import until

FOR_EVER = """
import itertools, time
from grabuge_arena.analysis.parallel import map_in_processes
for _ in map_in_processes(time.sleep, itertools.repeat(0.001), 2):
    open("started", "w").close()
"""


def test_an_endless_stream_comes_back_in_order():
    values = map_in_processes(str, count(), 2)
    assert list(islice(values, 200)) == list(map(str, range(200)))
    values.close()


def test_a_worker_that_dies_is_an_error_with_a_cause():
    with pytest.raises(GrabugeError, match="a worker process was killed"):
        list(map_in_processes(os._exit, [1], 1))


def test_the_workers_end_when_their_parent_is_killed(league):
    parent = league.start(sys.executable, "-c", FOR_EVER)
    league.await_file("started")
    assert len(league.processes()) > 2
    parent.kill()
    until(lambda: not league.processes())
