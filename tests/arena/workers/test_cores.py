"""CPU quotas, read from made-up /proc and /sys trees."""

import pytest

from grabuge_arena.workers import cores

OTHER = "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
V2 = "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "31 22 0:27 {0} /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
    "32 22 0:28 {0} /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"
    "33 22 0:29 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw\n"
)
IN_V1 = "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n"


def version_1(quota, folder="."):
    files = {"cpu.cfs_quota_us": quota, "cpu.cfs_period_us": 100_000}
    return {f"cpu,cpuacct/{folder}/{name}": value for name, value in files.items()}


CASES = {
    "docker": (V2, "0::/\n", {"cpu.max": "200000 100000"}, 2),
    "no quota": (V2, "0::/\n", {"cpu.max": "max 100000"}, None),
    "no cpu controller": (V2, "0::/user.slice\n", {}, None),
    "a part of a core": (V2, "0::/\n", {"cpu.max": "25000 50000"}, 1),
    "rounded down": (V2, "0::/\n", {"cpu.max": "290000 100000"}, 2),
    "a tighter parent": (
        V2,
        "0::/pods/a:b/job\n",
        {
            "pods/a:b/job/cpu.max": "800000 100000",
            "pods/a:b/cpu.max": "max 100000",
            "pods/cpu.max": "300000 100000",
            "pods/other/cpu.max": "100000 100000",
        },
        3,
    ),
    "version 1 in docker": (V1.format("/docker/abc"), IN_V1, version_1(400_000), 4),
    "version 1 on the host": (
        V1.format("/"),
        IN_V1,
        version_1(-1) | version_1(500_000, "docker/abc"),
        5,
    ),
    "version 1 without a quota": (V1.format("/docker/abc"), IN_V1, version_1(-1), None),
}


@pytest.mark.parametrize(("mounts", "groups", "files", "quota"), CASES.values(), ids=CASES)
def test_the_tightest_quota_of_our_cgroups_counts(tmp_path, mounts, groups, files, quota):
    tree = {f"sys/fs/cgroup/{name}": f"{value}\n" for name, value in files.items()}
    tree |= {"proc/self/mountinfo": OTHER + mounts, "proc/self/cgroup": groups}
    for name, text in tree.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cores.quota_cores(tmp_path) == quota


def test_a_system_without_cgroups_has_no_quota(tmp_path):
    assert cores.quota_cores(tmp_path) is None


@pytest.mark.parametrize(("quota", "usable"), [(None, 64), (2, 2), (100, 64)])
def test_a_quota_only_lowers_the_count_of_cores(monkeypatch, quota, usable):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr(cores, "quota_cores", lambda: quota)
    assert cores.usable_cores() == usable
