"""`pytest --quick`: skip every test that starts a process, since those take most of the time.

A test that is marked `quick` runs all the same, and one that is marked `slow` never does.
"""

import sys
import threading

import pytest

STARTS = {"subprocess.Popen", "os.posix_spawn", "os.fork", "os.system"}  # audit events
COSTLY_FIXTURES = {"tab"}  # Playwright can't be stopped halfway through its start.


class QuickRun:
    def __init__(self):
        self._watching = False
        sys.addaudithook(self._skip_at_a_start)

    def _skip_at_a_start(self, event, _arguments):
        if (
            self._watching
            and event in STARTS
            and threading.current_thread() is threading.main_thread()
        ):
            pytest.skip("it starts a process")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item):
        if item.get_closest_marker("slow") or COSTLY_FIXTURES & set(item.fixturenames):
            pytest.skip("it is slow")
        self._watching = not item.get_closest_marker("quick")
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self):
        self._watching = False
