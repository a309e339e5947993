"""Short stretches of a house's life, for another process to live through, and ways to look."""

import asyncio
import subprocess
from contextlib import asynccontextmanager
from uuid import uuid4

from ajar.bot.door import DiscordDoor
from ajar.council import wire
from ajar.council.cycle.deep import deep_cycle
from ajar.doors.door import Doorway
from ajar.doors.poster import Poster
from ajar.engines.loading import loaded
from ajar.features import ERASERS, SLASH_COMMANDS, residents
from ajar.features.feature import Context
from ajar.house.bell import Bell
from ajar.house.database import Database
from ajar.house.privacy import forgetting
from ajar.house.threads import until_one_ends
from ajar.mailbox.letter import Address
from ajar.mailbox.outbox import Post
from ajar.residents.wake import wake
from ajar.upkeep.forgetting import carry_out
from simulation.scripted import Script, make_nova, play


async def council(home):
    async def nothing():
        pass

    async with Database.open(home.database_file, hers=True) as db:
        nova = make_nova(db, home, Script())
        await play(nova, "OPEN mailbox", "SEND council", "MUTE history")
        await deep_cycle(nova, nothing)


@asynccontextmanager
async def sage(home, db):
    settings = home.settings()
    async with loaded(home, settings, ["default"], {}, db.clock) as models:
        yield residents.resident(Context(home, settings, db, models), "sage")


async def resident(home):
    async with Database.open(home.database_file) as db, sage(home, db) as her:
        await wake(her, "clock")


async def bot(home, token=None, clock=None, ready=None):
    """The Discord door with no council behind it."""
    settings = home.settings()
    door = DiscordDoor(settings, token or home.secret("DISCORD_TOKEN"), SLASH_COMMANDS, ERASERS)
    async with Database.open(home.database_file, clock) as db:
        doorway = Doorway(home, settings, db, ready=ready or asyncio.Event())
        await until_one_ends(door.attend(doorway), Poster(door, db, Bell()).run())


async def erasure(home):
    async with Database.open(home.database_file) as db:
        await forget(home, db, "terminal:Zqada")


async def forget(home, db, sender_id, name=None):
    """Returns the receipt."""
    async with db.write() as tx:
        request = await forgetting.ask(tx, sender_id, name)
    await carry_out(home, db, running=False)
    async with db.read() as tx:
        return await forgetting.receipt(tx, request)


async def reply(db, user, name, text):
    """A member answers her first transmission. Returns the reply's key."""
    post, key = (
        Post(1, "transmission:1", "transmission", "Nova", Address("discord", "3"), None),
        uuid4().hex,
    )
    async with db.write() as tx:
        await wire.member_answers(tx, post, key, f"discord:{user}", name, text)
    return key


async def count(db, rows):
    async with db.read() as tx:
        return await tx.value(f"SELECT count(*) FROM {rows}")


def found_in(home, *markers):
    """Which of them are in the bytes of any file in the house, in any case."""
    # Another process reads them: closing a file here would drop this one's locks on the database.
    files = [path for path in home.folder.rglob("*") if path.is_file()]
    data = subprocess.run(["cat", *files], capture_output=True).stdout.lower()
    return [marker for marker in markers if marker.encode().lower() in data]
