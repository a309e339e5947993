"""What a misbehaving MCP server costs the event loop on which Nova's turns run.

python -m benchmarks.mcp_faults

Times are the loop's own CPU time, so other work on the machine does not count.
"""

import asyncio
import tempfile
import time
from pathlib import Path

import psutil

from ajar.house.database import Database
from ajar.house.home import Home
from ajar.mcp.server import opened
from tests.mcp.notes import Notes

FAULTS = (None, None, "hang", "die", "endless line", "chatter", "garbage", "errors")


async def watch(stalls, sizes):
    while True:
        before = time.thread_time()
        await asyncio.sleep(0.001)
        stalls.append(time.thread_time() - before)
        sizes.append(psutil.Process().memory_info().rss)


async def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Home.find(folder)
        notes = Notes(home, Path(folder) / "notes")
        async with Database.open(home.database_file) as db:
            for fault in FAULTS:
                notes.set_up(channel="notes", timeout_seconds=5 if fault == "hang" else 60)
                notes.will(on={"resources/list": fault})
                stalls, sizes = [], []
                watcher = asyncio.create_task(watch(stalls, sizes))
                async with opened(home, home.settings().mcp, db) as servers:
                    servers["notes"].alarming = False
                    wrong = await servers["notes"].look()
                watcher.cancel()
                print(
                    f"{fault or 'no fault':13} longest stall {max(stalls) * 1000:4.0f} ms, memory "
                    f"+{(max(sizes) - sizes[0]) / 1e6:3.0f} MB. {' '.join(wrong)}"
                )


if __name__ == "__main__":
    asyncio.run(main())
