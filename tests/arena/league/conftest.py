import pytest

from tests.arena.league.club import Club


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path)
