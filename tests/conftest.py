"""What every test can count on, however pytest was started."""

import os
import signal
import sys
from pathlib import Path

import pytest

from bots.build_core import build

build()  # The tests are of today's C, whether or not the package was installed again.

pytest.register_assert_rewrite("tests.league_folder", "tests.programs")

from tests.league_folder import LeagueFolder  # noqa: E402

SLOW_FIXTURES = {"league", "engine", "played", "course", "cluster", "bare_cluster", "started"}


def pytest_itemcollected(item):
    """A test that needs a league, a browser or a cluster is slow without saying so."""
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def pytest_configure():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Under load, NumPy's threads spin for each other.
    # Commands are those of this install, even if another one is on PATH.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # A shell ignores SIGINT for a background job, nohup ignores SIGHUP, and children inherit that.
    # A signal that has a handler goes back to its default in them.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test uses the cache of the user who runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def league(tmp_path, monkeypatch):
    """An empty folder for a league. The test fails if a command that it ran leaves a process."""
    folder = LeagueFolder(tmp_path / "league")
    monkeypatch.setenv("GRABUGE_TEST_SIGNALS", str(folder.path))
    try:
        yield folder
        folder.await_no_process()
    finally:
        folder.kill_processes()
