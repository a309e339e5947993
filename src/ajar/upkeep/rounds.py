"""What a running house does for its own upkeep, beside the council."""

import asyncio
import logging
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from ajar.council.nova import Nova
from ajar.house.audit import alarms
from ajar.house.database import Database
from ajar.house.errors import StorageError
from ajar.house.home import Home
from ajar.house.threads import until_one_ends
from ajar.reach import cards
from ajar.startup.context import Running
from ajar.upkeep import forgetting, watchdog
from ajar.upkeep.clock_watch import mind_the_clock
from ajar.upkeep.health_check import Check, knock

log = logging.getLogger(__name__)

DAY = 24 * 3600
KNOCK_AGAIN_SECONDS = 900
FORGETTING_SECONDS = 1
EXPIRY_SECONDS = 60
RETRY_SECONDS = 60
SPARE_BYTES = 200_000_000

_KNOCK = "knock:"


async def keep(running: Running, nova: Nova, door: asyncio.AbstractEventLoop) -> None:
    """Runs until cancelled. `door` is the event loop that has Discord or the terminal."""
    home, clock = running.home, running.db.clock
    async with (
        Database.open(home.database_file, clock) as db,
        Database.open(home.database_file, clock) as erasing,  # which can be busy for a minute
    ):
        await until_one_ends(
            watchdog.reassure(db, door),
            mind_the_clock(db),
            _repeat(db, partial(knock_and_report, home, replace(nova, db=db))),
            _repeat(db, partial(forget, home, erasing)),
            _repeat(db, partial(_expire_cards, db)),
        )


async def knock_and_report(home: Home, nova: Nova) -> float:
    """Returns the seconds until the next knock. One that finds nothing wrong writes nothing."""
    failed = {
        _KNOCK + check.check: f"The house knocked on {check.check}. {check.detail}"
        for check in [*await knock(nova), disk(home)]
        if not check.ok
    }
    async with nova.db.write() as tx:
        for alarm in await alarms.sounding(tx):
            if alarm.cause.startswith(_KNOCK) and alarm.cause not in failed:
                await alarms.clear(tx, alarm.cause)
        for cause, message in failed.items():
            await alarms.sound(tx, cause, message)
    return KNOCK_AGAIN_SECONDS if failed else DAY


def disk(home: Home) -> Check:
    """An erasure rewrites the database, through its log and a temporary file."""
    file = home.database_file
    needed = SPARE_BYTES + 2 * (file.stat().st_size if file.exists() else 0)
    free = shutil.disk_usage(home.folder).free
    cure = "" if free >= needed else f" The house wants {needed / 1e9:.1f} GB. Free some space."
    return Check("disk", not cure, f"{free / 1e9:.1f} GB are free.{cure}")


async def forget(home: Home, db: Database) -> float:
    """Any member can ask, so a fault in it must not bring the house down at every start."""
    try:
        await forgetting.carry_out(home, db, running=True)
    except StorageError:
        raise
    except Exception as error:
        log.exception("An erasure failed.")
        async with db.write() as tx:
            cause = f"An erasure failed ({type(error).__name__}), and is tried again. See the log."
            await alarms.sound(tx, forgetting.ALARM, cause)
        return KNOCK_AGAIN_SECONDS
    return FORGETTING_SECONDS


async def _expire_cards(db: Database) -> float:
    async with db.write() as tx:
        await cards.expire(tx)
    return EXPIRY_SECONDS


async def _repeat(db: Database, errand: Callable[[], Awaitable[float]]) -> None:
    while True:
        try:
            pause = await errand()
        except StorageError as error:
            log.warning("%s The house's upkeep will try again.", error)
            pause = RETRY_SECONDS
        await db.clock.wait(pause)
