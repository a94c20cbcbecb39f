"""The cores that we may use, and each local worker's share of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CAN_SET_AFFINITY = hasattr(os, "sched_setaffinity")


def usable_cores() -> int:
    """How many cores this process may run on, and has the quota to keep busy."""
    cores = len(os.sched_getaffinity(0)) if CAN_SET_AFFINITY else os.cpu_count() or 1
    return min(cores, quota_cores() or cores)


def quota_cores(root: Path = Path("/")) -> int | None:
    """The tightest CPU quota of our cgroups, as `docker run --cpus` sets one, if there is any.

    It is rounded down: a bot that is throttled loses the time from its clock.
    """
    quotas = []
    for group in _cpu_cgroups(root):
        # No quota is "max" in version 2, and -1 in version 1.
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / x).read_text() for x in files).split())
                if quota > 0:
                    quotas.append(max(1, quota // period))
    return min(quotas, default=None)


def _cpu_cgroups(root: Path) -> Iterator[Path]:
    """The folders of our cgroups, and of those above them, whose quotas bind us too."""
    with suppress(OSError, ValueError):
        groups: dict[str, Path] = {}  # by controller, which is "" in version 2
        for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            groups |= dict.fromkeys(controllers.split(","), Path(path))
        for line in os.fsdecode((root / "proc/self/mountinfo").read_bytes()).split("\n")[:-1]:
            _, _, _, top, mount_point, *_, kind, _, options = line.split(" ")
            if kind == "cgroup2" or (kind == "cgroup" and "cpu" in options.split(",")):
                # A container's mount may show only the part of the tree from `top` down.
                ours = groups.get("cpu" if kind == "cgroup" else "")
                below = ours.relative_to(top) if ours and ours.is_relative_to(top) else Path()
                for folder in (below, *below.parents):
                    yield root / mount_point.lstrip("/") / folder


def core_shares(cores: set[int], workers: int) -> list[set[int]]:
    """An equal share for each worker. With more workers than cores, they take one each in turn."""
    ordered, size = sorted(cores), max(1, len(cores) // workers)
    return [
        {ordered[(worker * size + index) % len(ordered)] for index in range(size)}
        for worker in range(workers)
    ]
