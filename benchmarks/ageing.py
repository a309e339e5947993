"""What six months do to a house: the cost of a turn, of starting and of commands, and its size.

python -m benchmarks.ageing build FOLDER [TURNS]
python -m benchmarks.ageing measure FOLDER
python -m benchmarks.ageing keep FOLDER
"""

import asyncio
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from ajar.council.turn.steering import steering_turn
from ajar.house.database import Database
from ajar.house.home import Home
from benchmarks import old_house
from benchmarks.old_house import SETTINGS, TURNS_PER, Prose, instant_nova, set_scene
from simulation.clock import FakeClock
from simulation.gossip import gossiping

TIMED_TURNS = 600
PARTS = {
    "texts": "name = 'texts' OR name GLOB 'texts_by_*'",
    "their search index": "name GLOB 'texts_index*'",
    "calls": "name GLOB '*calls*' OR name GLOB '*errands*'",
    "blocks": "name GLOB '*blocks*' OR name GLOB '*labels*'",
    "the record": "name GLOB '*record*' OR name GLOB '*facts*'",
}


def timed(home, *arguments):
    """The command's seconds, and its peak memory in MB."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "ajar", "--home", home.folder, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            time.sleep(0.01)
        complaint = process.stderr.read().decode()
    assert not process.returncode, complaint
    return time.perf_counter() - began, peak / 1e6


def report(home, *arguments, runs=3, label=""):
    seconds, peak = sorted(timed(home, *arguments) for _ in range(runs))[runs // 2]
    print(f"{label or 'ajar ' + ' '.join(map(str, arguments))}: {seconds:.2f} s, {peak:.0f} MB")


def describe(home):
    with closing(sqlite3.connect(home.database_file)) as db:
        for table in ("turns", "cycles", "wakes", "letters", "calls", "record"):
            print(f"{table}: {db.execute(f'SELECT count(*) FROM {table}').fetchone()[0]:,}")
        (words,) = db.execute("SELECT sum(length(text)) FROM texts").fetchone()
        print(f"house.db: {home.database_file.stat().st_size / 1e6:,.0f} MB")
        db.execute("CREATE TEMP TABLE sizes AS SELECT name, pgsize FROM dbstat('main', 1)")
        for part, test in PARTS.items():
            (size,) = db.execute(f"SELECT sum(pgsize) FROM sizes WHERE {test}").fetchone()
            print(f"  {part}: {size / 1e6:,.0f} MB")
        print(f"  the words themselves: {words / 1e6:,.0f} MB")


async def turns(fresh, old):
    """The two houses take turns, so that both meet the same load on the machine."""
    prose, seconds, memory = Prose(), {fresh: [], old: []}, []
    async with (
        Database.open(fresh.database_file, hers=True) as fresh_db,
        Database.open(old.database_file, hers=True) as old_db,
    ):
        novas = {fresh: await instant_nova(fresh, fresh_db, prose)}
        novas[old] = await instant_nova(old, old_db, prose)
        for number in range(TIMED_TURNS):
            for home, nova in novas.items():
                await set_scene(nova, prose, number)
                began = time.perf_counter()
                await steering_turn(nova)
                seconds[home].append(1000 * (time.perf_counter() - began))
            if (number + 1) % (TIMED_TURNS // 4) == 0:
                memory.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    for label, home in (("fresh", fresh), ("old", old)):
        median, mean = statistics.median(seconds[home]), statistics.mean(seconds[home])
        print(f"a turn, {label}: median {median:.1f} ms, mean {mean:.1f} ms")
    print(f"memory after each quarter of those turns: {', '.join(memory)} MB")


def measure(old):
    describe(old)
    with closing(sqlite3.connect(old.database_file)) as db:
        (newest,) = db.execute(
            "SELECT text FROM turns JOIN texts ON texts.id = thought ORDER BY turns.id DESC"
        ).fetchone()
    with tempfile.TemporaryDirectory(dir=old.folder.parent) as folder, gossiping() as server:
        fresh = Home.find(folder)
        asyncio.run(old_house.live(fresh, FakeClock(), Prose(), 2 * TURNS_PER["wake"]))
        asyncio.run(turns(fresh, old))
        for label, home in (("fresh", fresh), ("old", old)):
            home.settings_file.write_text(server.toml())  # with no place, so no weather is fetched
            report(home, "run", "--turns", 0, label=f"start and stop, {label}")
        old.settings_file.write_text(server.toml() + SETTINGS)
    report(old, "status")
    report(old, "audit")
    report(old, "why", 1000)
    report(old, "trace", " ".join(newest.split()[:4]))
    report(old, "trace", " ".join([max(newest.split(), key=newest.split().count)] * 6))


def keep(old):
    """The commands that read the whole house."""
    with tempfile.TemporaryDirectory(dir=old.folder.parent) as folder:
        file = Path(folder, "backup.zip")
        report(old, "backup", file, runs=1, label="ajar backup")
        print(f"  its file: {file.stat().st_size / 1e6:,.0f} MB")
    report(old, "forget", "Member123", "--yes", runs=1)
    report(old, "audit", "verify", runs=1)


def build(home, turns=260_000):
    asyncio.run(old_house.build(home, int(turns)))


if __name__ == "__main__":
    step, folder, *more = sys.argv[1:]
    {"build": build, "measure": measure, "keep": keep}[step](Home.find(folder), *more)
