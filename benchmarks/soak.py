"""Kills a whole house at random moments, under traffic, while Discord and its model fail.

python -m benchmarks.soak [KILLS [SEED]]
"""

import asyncio
import random
import sys
import tempfile
import time
from functools import partial

from ajar.api import House
from ajar.house.database import Database
from ajar.house.home import Home
from simulation.gossip import brisk, gossiping
from simulation.invariants import check_posted_once, check_whole
from simulation.lives import living, tidy_up, whole_house
from simulation.loopback_discord.guild import Guild, until

POSTING = r"POST /channels/\d+/messages"
FAULTS = [
    {"request": POSTING, "status": 503},
    {"request": POSTING, "status": 503, "carried_out": True},
    {"request": POSTING, "status": None, "carried_out": True},
    {"request": POSTING, "status": 429, "retry_after": 0.05},
    {"request": POSTING, "hang": True, "carried_out": True},
    {"request": r"PUT /channels/.*", "status": 503},
    {"request": r"GET /channels/.*", "status": 503},
    {"request": "GET /users/@me", "status": 503},
]
LONGEST_LIFE = 1.0


async def soak(home, guild, model, kills, seed):
    """Raises at the first broken promise, and else returns what happened."""
    chance = random.Random(seed)
    home.settings_file.write_text(brisk(model) + "[mail]\nmax_waiting = 1000\n")
    guild.configure(home)
    members = [guild.member(f"Member{n}") for n in range(8)]
    model.idly, model.reply_padding = ["PASS", "SEND room", "OPEN journal", "SCAN sky"], 250
    said, sent = [], []

    async with Database.open(home.database_file) as db:

        async def count(table):
            async with db.read() as tx:
                return await tx.value(f"SELECT count(*) FROM {table}")

        async def traffic():
            text, member = f"zq{len(said)}x{len(sent)}", chance.choice(members)
            match chance.randrange(8):
                case 0 | 1 | 2:
                    said.append(guild.say(member, text, guild.letters))
                case 3:
                    sent.append((await House(home, db).send("Terminal", text), text))
                case 4:
                    guild.say(member, "Hello, room.", guild.shared)
                case 5 if said:
                    guild.announce(chance.choice(said))
                case 6:
                    guild.fail(**chance.choice(FAULTS))

        with living(whole_house, home):  # what was written before the first start is no letter
            await until(lambda: count("discord_bookmark"))
        model.failing, struck = 0.15, 0
        for _ in range(kills):
            entries = await count("record")
            with living(whole_house, home) as life:
                if chance.random() < 0.9:  # else it dies while it starts
                    newer = f"record WHERE kind = 'start' AND seq > {entries}"
                    await until(partial(count, newer))
                for _ in range(4):
                    await asyncio.sleep(chance.uniform(0, LONGEST_LIFE / 4))
                    await traffic()
                assert not life.over and "Traceback" not in life.log, life.log
            struck += sum(fault.struck.is_set() for fault in guild.rest.faults)
            guild.rest.faults.clear()
            guild.pass_time(chance.choice([0, 600]))  # by when Discord has forgotten a nonce
            await traffic()

        guild.rest.faults.clear()
        model.failing = 0.0
        await _settle(home, db, count, said)
        await check_whole(db)
        await check_posted_once(db, guild)
        async with db.read() as tx:
            letters = await tx.rows(
                "SELECT id, message, body, state FROM letters JOIN letter_bodies ON letter = id"
                " WHERE sender_id NOT GLOB 'resident:*'"
            )
        assert sorted((int(row["message"] or row["id"]), row["body"]) for row in letters) == sorted(
            [*sent, *((message.id, message.content) for message in said)]
        )
        assert {row["state"] for row in letters} == {"answered"}
        return {
            "kills": kills,
            "letters": len(letters),
            "turns": await count("turns"),
            "cycles": await count("cycles"),
            "wakes": await count("wakes"),
            "calls cut off": await count(
                "calls JOIN texts ON texts.id = cause WHERE text GLOB 'the house stopped*'"
            ),
            "model faults": await count("record WHERE kind = 'fault'"),
            "Discord faults": struck,
            "messages posted": await count("post_parts"),
        }


async def _settle(home, db, count, said):
    """Lets the house catch up, and then once more end whatever the last kill left open."""

    async def caught_up():
        waiting = await count("letters WHERE state = 'waiting' AND sender_id NOT GLOB 'resident:*'")
        return all(message.reactions for message in said) and not waiting

    with living(whole_house, home):
        await until(caught_up)
    with living(tidy_up, home) as life:
        await until(lambda: life.over)
    assert life.process.exitcode == 0, life.log


async def main(kills=200, seed=1):
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Guild().serving() as guild,
        gossiping(seed) as model,
    ):
        for what, number in (await soak(Home.find(folder), guild, model, kills, seed)).items():
            print(f"{what}: {number:,}")
    print(
        f"Nothing was lost or doubled, and the chain verifies ({time.monotonic() - began:.0f} s)."
    )


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
