"""How many threads a model should have now.

llama.cpp's threads wait for each other hundreds of times a token. One that shares its core with
another program holds all of them up, so it is quicker to leave that core alone.
"""

import os
import time

import psutil

LOOK_SECONDS = 0.5


def cores() -> int:
    """Physical cores, of those that this process may use."""
    return min(psutil.cpu_count(logical=False) or 1, len(_allowed()))


class FreeCores:
    def __init__(self) -> None:
        self._most = self._free = cores()
        self._at, self._others = time.monotonic(), _used_by_others()

    def count(self) -> int:
        if (passed := time.monotonic() - self._at) >= LOOK_SECONDS:
            before, self._others, self._at = self._others, _used_by_others(), time.monotonic()
            free = round(len(_allowed()) - (self._others - before) / passed)
            self._free = min(max(free, 1), self._most)
        return self._free


def _allowed() -> set[int]:
    everything = set(range(os.cpu_count() or 1))
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else everything


def _used_by_others() -> float:
    """Seconds of processor time. Work at a lower priority than ours, as a bake is, gives way."""
    allowed, lowly = _allowed(), os.nice(0) > 0
    ours = (one for n, one in enumerate(psutil.cpu_times(percpu=True)) if n in allowed)
    return sum(one.user + one.system + lowly * one.nice for one in ours) - time.process_time()
