"""CPU quotas, read from a made-up /sys/fs/cgroup."""

import pytest

from grabuge_arena.workers import cores


@pytest.mark.parametrize(
    ("files", "quota"),
    [
        ({"cpu.max": "200000 100000"}, 2),
        ({"cpu.max": "290000 100000"}, 2),
        ({"cpu.max": "25000 50000"}, 1),
        ({"cpu.max": "max 100000"}, None),
        ({"cpu/cpu.cfs_quota_us": 400_000, "cpu/cpu.cfs_period_us": 100_000}, 4),
        ({"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100_000}, None),
        ({}, None),
    ],
)
def test_a_containers_quota_is_rounded_down(tmp_path, files, quota):
    (tmp_path / "cpu").mkdir()
    for name, value in files.items():
        (tmp_path / name).write_text(f"{value}\n")
    assert cores.quota_cores(tmp_path) == quota


@pytest.mark.parametrize(("quota", "usable"), [(None, 64), (2, 2), (100, 64)])
def test_a_quota_only_lowers_the_count_of_cores(monkeypatch, quota, usable):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr(cores, "quota_cores", lambda: quota)
    assert cores.usable_cores() == usable
