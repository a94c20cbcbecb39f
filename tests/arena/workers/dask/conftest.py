from contextlib import closing

import pytest

from tests.arena.workers.dask.processes import Cluster, Started


@pytest.fixture
def started(tmp_path):
    with closing(Started(tmp_path)) as processes:
        yield processes


@pytest.fixture
def bare_cluster(tmp_path_factory):
    """A scheduler without workers, for a test that spoils it."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two workers of two threads, which a test must leave as it found them."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.workers = cluster.add_workers({}, {}, threads=2)
        yield cluster
