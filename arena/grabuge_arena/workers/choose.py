"""Choosing a run's workers: a cluster's, or this machine's."""

import ipaddress
import logging
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from grabuge_arena.config.league import League
from grabuge_arena.workers.cores import CAN_SET_AFFINITY, core_shares, usable_cores
from grabuge_arena.workers.interface import Workers
from grabuge_arena.workers.local import LocalWorkers, most_workers
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

log = logging.getLogger(__name__)
_DEFAULT_PORT = 8786
_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?/?",
    re.ASCII,
)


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


def scheduler_address(text: str, *, insecure: bool) -> str:
    """The address in full, so that no setting of Dask's can change it. No name is looked up."""
    found = _ADDRESS.fullmatch(text.strip().lower())
    port = int(found["port"] or _DEFAULT_PORT) if found else 0
    if not found or not 0 < port < 1 << 16:
        raise GrabugeError(
            f"`scheduler=`: {quoted(text)} is not an address such as tcp://127.0.0.1:8786"
            " or tls://HOST:8786"
        )
    scheme = found["scheme"] or "tcp"
    host = "127.0.0.1" if found["host"] == "localhost" else found["host"]
    address = f"{scheme}://{host}:{port}"
    if scheme == "tcp" and not insecure and not _is_loopback(host):
        raise GrabugeError(
            f"{address} is a plain connection beyond loopback: whoever is on that network could"
            " read the deals and run code on this machine. Use tls://, or an SSH tunnel to"
            " 127.0.0.1, or give `insecure=True` if you trust the whole network"
        )
    return address


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False  # A name may lead anywhere.
