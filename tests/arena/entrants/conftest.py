import pytest

from tests.arena.entrants.projects import Mine


@pytest.fixture
def mine(tmp_path, caplog):
    return Mine(tmp_path, caplog)
