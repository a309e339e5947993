"""Floods a running house with letters, and watches the envelope and her rhythm meanwhile.

python -m benchmarks.intake [LETTERS [SENDERS]]
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise

from ajar.api import House
from ajar.house.database import Database
from ajar.house.home import Home
from simulation.gossip import brisk, gossiping
from simulation.loopback_discord.guild import until
from simulation.stories import count

STEERING_SECONDS = 0.5
BODY = "A letter of the usual length. " * 16


async def flood(home, letters, senders):
    async with Database.open(home.database_file) as db:
        await until(lambda: count(db, "turns WHERE id > 2"))
        house, began = House(home, db), time.time()
        for number in range(letters):
            await house.send(f"Sender {number % senders}", BODY)
        ended = time.time()
        await until(lambda: count(db, f"turns WHERE at > {ended} AND outcome IS NOT NULL"))
        async with db.read() as tx:
            times = await tx.rows("SELECT at FROM turns WHERE at > ?", began)
            envelope = await tx.value("SELECT max(length(text)) FROM texts WHERE path = 'envelope'")
        assert await count(db, "letters WHERE sender_id GLOB 'terminal:*'") == letters
    gaps = [later[0] - earlier[0] for earlier, later in pairwise(times)]
    print(
        f"{letters:,} letters from {senders:,} senders: {letters / (ended - began):,.0f} a second"
    )
    print(f"the longest envelope: {envelope} characters")
    print(
        f"{len(times)} turns, due every {STEERING_SECONDS} s: a median of "
        f"{statistics.median(gaps):.2f} s apart, and {max(gaps):.2f} s at most"
    )


def main(letters=10_000, senders=1000):
    with tempfile.TemporaryDirectory() as folder, gossiping() as server:
        home = Home.find(folder)
        home.settings_file.write_text(brisk(server, STEERING_SECONDS, deep=900, wake=1800))
        command = [sys.executable, "-m", "ajar", "--home", folder, "run"]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        ) as house:
            try:
                asyncio.run(flood(home, letters, senders))
            finally:
                house.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
