import logging

import pytest

from ajar.bot import bookmark
from ajar.mailbox import outbox
from simulation.loopback_discord.guild import until
from tests.discord_fixtures import *  # noqa: F403


@pytest.fixture(autouse=True)
def no_traceback(caplog):
    """The bot outlives its own bugs, so a test would otherwise pass over one."""
    yield
    logged = caplog.get_records("setup") + caplog.get_records("call")
    ours = [entry for entry in logged if not entry.name.startswith("aiohttp.server")]
    assert [e.getMessage() for e in ours if e.exc_info or e.levelno >= logging.ERROR] == []


@pytest.fixture
def ada(guild):
    return guild.member("Ada")


@pytest.fixture
def ben(guild):
    return guild.member("Ben")


@pytest.fixture
def settled(guild, db):
    """Waits until the bot has dealt with all that has happened, and has nothing left to post."""
    passer_by = guild.member("Passer-by")

    async def settled():
        last = guild.say(passer_by, "Nothing for the bot.", guild.general)

        async def is_done():
            async with db.read() as tx:
                mark = await bookmark.find(tx)
                untold = await tx.row("SELECT 1 FROM alarms WHERE NOT told")
                busy = untold or await outbox.unposted(tx, "queued")
            return mark and mark.handled >= last.id and not busy

        await until(is_done)

    return settled


@pytest.fixture
def column(db):
    async def column(sql, *values):
        async with db.read() as tx:
            return [row[0] for row in await tx.rows(sql, *values)]

    return column


@pytest.fixture
def sealed(settled, column):
    """The bodies of the waiting letters, once the bot has settled."""

    async def sealed():
        await settled()
        return await column(
            "SELECT body FROM letters JOIN letter_bodies ON letter = id"
            " WHERE state = 'waiting' ORDER BY id"
        )

    return sealed
