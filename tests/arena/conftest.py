import pytest

from tests.arena.club import Club


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path)
