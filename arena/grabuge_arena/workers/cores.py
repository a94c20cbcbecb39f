"""The cores that we may use, and each local worker's share of them."""

import os

CAN_SET_AFFINITY = hasattr(os, "sched_setaffinity")


def usable_cores() -> int:
    """How many cores this process may run on."""
    if CAN_SET_AFFINITY:
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def core_shares(cores: set[int], workers: int) -> list[set[int]]:
    """An equal share for each worker. With more workers than cores, they take one each in turn."""
    ordered, size = sorted(cores), max(1, len(cores) // workers)
    return [
        {ordered[(worker * size + index) % len(ordered)] for index in range(size)}
        for worker in range(workers)
    ]
