"""What the small models make of pictures and recordings, and what each one costs.

python -m benchmarks.perception photo.jpg note.ogg
"""

import asyncio
import resource
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from ajar.engines.perception import DESCRIBER, TRANSCRIBER
from ajar.mailbox.files.copying import copy_of


async def measure(name, data):
    if isinstance(copy := copy_of(data, 300), str):
        print(f"{name}: not readable ({copy})")
        return
    seconds, stored = copy
    before, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
    reading = asyncio.create_task((TRANSCRIBER if seconds else DESCRIBER).read(stored))
    while not (await asyncio.wait([reading], timeout=0.02))[0]:
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss)
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{name}: {len(stored) / 1e3:.0f} kB stored, {spent:.1f} s of CPU, {peak / 1e6:.0f} MB")
    print(f"  {reading.result()}")


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        asyncio.run(measure(file.name, file.read_bytes()))
