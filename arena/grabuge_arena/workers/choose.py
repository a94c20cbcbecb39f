"""Choosing a run's workers: a cluster's, or this machine's."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from grabuge_arena.config.league import League
from grabuge_arena.workers.cores import CAN_SET_AFFINITY, core_shares, usable_cores
from grabuge_arena.workers.dask.address import scheduler_address
from grabuge_arena.workers.interface import Workers
from grabuge_arena.workers.local import LocalWorkers, most_workers
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)


@contextmanager
def open_workers(league: League, scheduler: str | None, insecure: bool) -> Iterator[Workers]:
    """The workers of the cluster at `scheduler`, or else this machine's."""
    if scheduler is None:
        yield _local_workers(league)
        return
    address = scheduler_address(scheduler, insecure=insecure)
    try:
        from grabuge_arena.workers.dask.client import DaskClient
        from grabuge_arena.workers.dask.cluster import DaskWorkers
    except ImportError as error:
        raise GrabugeError(
            f'`scheduler=` needs Dask ({error}): install Grabuge with its extra "cluster",'
            " as in pip install '.[cluster]'"
        ) from None
    if league.concurrency:
        log.warning("on a cluster, concurrency is ignored: each worker thread plays one game")
    if league.affinity:
        log.warning("on a cluster, affinity is ignored: start each Dask worker under taskset")
    with closing(DaskClient(address)) as client:
        yield DaskWorkers(client)


def _local_workers(league: League) -> LocalWorkers:
    cores = usable_cores()
    wanted = league.concurrency or cores
    if wanted > cores:
        log.warning(
            f"concurrency {wanted} is more than the {cores} cores here,"
            " so bots get less done on their clocks and may lose on time"
        )
    size = min(wanted, most_workers())
    if size < wanted:
        log.warning(f"the limit on open files allows {size} games at a time: raise ulimit -n")
    if league.affinity and CAN_SET_AFFINITY:
        return LocalWorkers(core_shares(os.sched_getaffinity(0), size))
    if league.affinity:
        log.warning("affinity is ignored, since this system has no such setting")
    return LocalWorkers([None] * size)
