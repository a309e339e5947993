"""What each letter costs the bot, when thousands come from a loopback Discord at once.

python -m benchmarks.burst [LETTERS ...]

The bot has a process of its own, and the figure is that process's CPU time. Each sender writes ten
letters in a letter channel, gets a reaction to each, and one notice.
"""

import asyncio
import sys
import tempfile

import psutil

from ajar.house.database import Database
from ajar.house.home import Home
from simulation import stories
from simulation.lives import living
from simulation.loopback_discord.guild import Guild, until

BODY = "A letter of the usual length. " * 16


async def burst(home, guild, letters):
    with living(stories.bot, home) as life:
        async with Database.open(home.database_file) as db:
            await until(lambda: stories.count(db, "discord_bookmark"))
            process = psutil.Process(life.process.pid)
            began = sum(process.cpu_times()[:2])
            senders = [guild.member(f"Sender {n}") for n in range(letters // 10)]
            sent = [guild.say(sender, BODY, guild.letters) for sender in senders * 10]
            while not sent[-1].reactions or await stories.count(db, "posts WHERE state = 'queued'"):
                assert not life.over, life.log
                await asyncio.sleep(0.5)
            spent = sum(process.cpu_times()[:2]) - began
            assert await stories.count(db, "letters") == len(sent)
    print(f"{len(sent):,} letters: {1000 * spent / len(sent):.2f} ms each")


def main(*sizes):
    for letters in sizes or (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder, Guild().serving() as guild:
            guild.configure(home := Home.find(folder))
            asyncio.run(burst(home, guild, letters))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
