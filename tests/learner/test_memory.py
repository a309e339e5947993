"""The limits are files that the tests write, laid out as the kernel lays them out."""

from types import SimpleNamespace

import psutil
import pytest

from ajar.learner import memory

GB = 10**9
NO_LIMIT = 2**63 - 4096


def second_version(limit, name="memory.max"):
    stat = f"anon {GB}\nactive_file {GB}\ninactive_file {GB}\n"
    return {name: limit, "memory.current": 3 * GB, "memory.stat": stat}


def first_version(limit):
    stat = f"active_file 0\ntotal_active_file {GB}\ntotal_inactive_file {GB}\n"
    return {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": 3 * GB, "memory.stat": stat}


@pytest.mark.parametrize(
    ("membership", "groups", "total", "free"),
    [
        ("0::/a/b", {"a/b": second_version("max")}, 64, 60),
        ("0::/a/b", {"a/b": second_version(8 * GB), "a": second_version(4 * GB)}, 4, 3),
        ("0::/a", {"a": second_version(4 * GB, "memory.high")}, 4, 3),
        ("0::/", {"": second_version(4 * GB)}, 4, 3),
        ("4:memory:/a\n0::/", {"memory/a": first_version(NO_LIMIT)}, 64, 60),
        ("4:memory:/docker/unseen", {"memory": first_version(4 * GB)}, 4, 3),
    ],
)
def test_the_tightest_limit_counts_and_mapped_weights_are_not_free(
    tmp_path, monkeypatch, membership, groups, total, free
):
    (tmp_path / "cgroup").write_text(membership + "\n")
    for group, files in groups.items():
        (tmp_path / group).mkdir(parents=True, exist_ok=True)
        for name, value in files.items():
            (tmp_path / group / name).write_text(f"{value}")
    machine = SimpleNamespace(total=64 * GB, available=60 * GB)
    monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(shared=2 * GB))
    assert (memory.total(), memory.free()) == (total * GB, (free - 2) * GB)
