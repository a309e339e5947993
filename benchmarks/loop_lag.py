"""How the bot's loop fares while a local model runs a deep cycle.

python -m benchmarks.loop_lag [REPO [SECONDS]]

A member of a loopback Discord writes a letter every second, for SECONDS or until the cycle ends.
"""

import asyncio
import sys
import tempfile
import time

import numpy as np

from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings.models import DEFAULT_REPO
from ajar.startup.run import Plan, run_house
from simulation.loopback_discord.guild import Guild, until
from simulation.stories import count

TICK_SECONDS = 0.01


async def watch_the_loop(lags):
    while True:
        due = time.perf_counter() + TICK_SECONDS
        await asyncio.sleep(TICK_SECONDS)
        lags.append(time.perf_counter() - due)


async def write_letters(guild, waits):
    while True:
        member = guild.member(f"Member{len(waits)}")
        began, letter = time.perf_counter(), guild.say(member, "Hello.", guild.letters)
        await until(lambda letter=letter: letter.reactions)
        waits.append(time.perf_counter() - began)
        await asyncio.sleep(1)


async def main(repo=DEFAULT_REPO, seconds=120):
    with tempfile.TemporaryDirectory() as folder, Guild().serving() as guild:
        home, lags, waits = Home.find(folder), [], []
        home.settings_file.write_text(f'[models.default]\nrepo = "{repo}"\n')
        guild.configure(home)
        async with Database.open(home.database_file) as db, asyncio.TaskGroup() as group:
            house = group.create_task(run_house(home, Plan(cycles=1)))
            while not await count(db, "cycles"):
                await db.clock.wait(1)
            beside = map(group.create_task, (watch_the_loop(lags), write_letters(guild, waits)))
            tasks = [house, *beside]
            await asyncio.wait([house], timeout=float(seconds))
            for task in tasks:
                task.cancel()
    for label, times in (("the loop's lag", lags), ("letter to reaction", waits)):
        middle, high, most = 1000 * np.percentile(times, [50, 99, 100])
        print(
            f"{label}, {len(times):,} times: median {middle:.1f} ms, "
            f"99th percentile {high:.1f} ms, at most {most:.1f} ms"
        )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
