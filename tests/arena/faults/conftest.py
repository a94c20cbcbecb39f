import pytest

from tests.arena.faults.ground import Ground


@pytest.fixture
def ground(tmp_path):
    """Every test that takes this also shows that no process is left."""
    ground = Ground(tmp_path)
    try:
        yield ground
        ground.await_no_process()
    finally:
        ground.clear()
