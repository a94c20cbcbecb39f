"""The cores that we may use, and each local worker's share of them."""

import os
from contextlib import suppress
from pathlib import Path

CAN_SET_AFFINITY = hasattr(os, "sched_setaffinity")


def usable_cores() -> int:
    """How many cores this process may run on, and has the quota to keep busy."""
    cores = len(os.sched_getaffinity(0)) if CAN_SET_AFFINITY else os.cpu_count() or 1
    return min(cores, quota_cores() or cores)


def quota_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int | None:
    """A container's CPU quota, as `docker run --cpus` sets one, if there is any.

    It is rounded down: a bot that is throttled loses the time from its clock.
    """
    # No quota is "max" in cgroups version 2, and -1 in version 1.
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / x).read_text() for x in files).split())
            return max(1, quota // period) if quota > 0 else None
    return None


def core_shares(cores: set[int], workers: int) -> list[set[int]]:
    """An equal share for each worker. With more workers than cores, they take one each in turn."""
    ordered, size = sorted(cores), max(1, len(cores) // workers)
    return [
        {ordered[(worker * size + index) % len(ordered)] for index in range(size)}
        for worker in range(workers)
    ]
