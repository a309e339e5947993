"""How much memory there is, within the limits of any container or service that holds the house."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

SPARE_BYTES = 500_000_000
"""What a bake leaves to everything else."""

MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")
_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.high", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),  # cgroups version 1
)


def total() -> int:
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _limits())])


def free(*others: int) -> int:
    """What can be taken without swapping, or evicting the weights of this process or `others`."""
    room = min([psutil.virtual_memory().available, *(most - used for most, used in _limits())])
    for pid in (None, *others):
        with suppress(psutil.Error):
            # Linux counts a mapped file as cache, which is to say as free.
            room -= getattr(psutil.Process(pid).memory_info(), "shared", 0)
    return max(0, int(room))


def _limits() -> Iterator[tuple[int, int]]:
    """Each limit over this process, with what is in use under it besides cache."""
    for folder in _cgroups():
        for limit, usage, prefix in _FILES:
            with suppress(OSError, ValueError):  # there is none, or it is "max"
                most, used = (int((folder / name).read_text()) for name in (limit, usage))
                stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                cache = sum(
                    int(stat.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive")
                )
                yield most, used - cache


def _cgroups() -> Iterator[Path]:
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in ("", "memory"):
            own = Path(path.lstrip("/"))
            yield from (CGROUPS / controller / group for group in (own, *own.parents))
