"""How long each page of the window takes on a house, such as one from `benchmarks.ageing build`.

python -m benchmarks.window FOLDER
"""

import asyncio
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from urllib.parse import quote

from ajar.features import checked_settings
from ajar.house.clock import iso
from ajar.house.home import Home
from tests.window.visiting import window_on

RUNS = 5


def addresses(home):
    with closing(sqlite3.connect(home.database_file)) as db:
        ((turn, at, thought, cycle, wake, letter),) = db.execute(
            "SELECT turns.id, turns.at, text, (SELECT max(id) / 2 FROM cycles),"
            " (SELECT max(id) / 2 FROM wakes), (SELECT max(id) FROM letters WHERE read_turn)"
            " FROM turns JOIN texts ON texts.id = thought"
            " WHERE turns.id >= (SELECT max(id) / 2 FROM turns) LIMIT 1"
        )
    words = thought.split()
    common, phrase = quote(max(words, key=words.count)), quote(" ".join(words[:4]))
    return [
        *("pulse", "now", "story", f"story?day={iso(at)[:10]}", f"council?cycle={cycle}"),
        *(f"turns?first={turn}&last={turn + 99}", "diary", "mail", "mail?state=shelved"),
        *(f"search?q={common}", f"search?q={phrase}", f'search?q="{phrase}"', "search?q=雨"),
        *("why", f"why?cycle={cycle}", f"why?wake={wake}", f"why?letter={letter}"),
        *(f"trace?phrase={phrase}", f"trace?phrase={common}", "trace?phrase=雨"),
        *("health?days=1", "health", "health?days=30", "actions"),
    ]


async def measure(home):
    """The client is in the same process, so its share counts too."""
    checked_settings(home)
    print("median ms   CPU ms     kB")
    async with window_on(home) as window:
        for address in addresses(home):
            wall, cpu = [], []
            for _ in range(RUNS):
                began = time.perf_counter(), time.process_time()
                page = (await window.client.get(address)).raise_for_status()
                wall.append(1000 * (time.perf_counter() - began[0]))
                cpu.append(1000 * (time.process_time() - began[1]))
            figures = statistics.median(wall), statistics.median(cpu), len(page.content) / 1000
            print(*(f"{figure:8.0f}" for figure in figures), address)


if __name__ == "__main__":
    asyncio.run(measure(Home.find(sys.argv[1])))
