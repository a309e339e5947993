"""A resident's clock. Nothing piles up in a pause or in downtime."""

import math
from typing import NoReturn

from ajar.house.database import Transaction
from ajar.residents import consults, schedule
from ajar.residents.resident import Resident
from ajar.residents.wake import Paused, recover, wake

POLL_SECONDS = 2.0
"""Another resident, a slash command or another process may book a wake at any time."""


async def keep(resident: Resident) -> NoReturn:
    await start(resident)
    while True:
        await resident.db.clock.wait(min(await beat(resident), POLL_SECONDS))


async def start(resident: Resident) -> None:
    await recover(resident)
    async with resident.db.write() as tx:
        await _skip_to_next(tx, resident)


async def beat(resident: Resident) -> float:
    """Makes the wake that is due, if one is. Returns the seconds for which none will be."""
    key, interval = resident.key, resident.section.wake_seconds
    async with resident.db.read() as tx:
        regular = await _regular(tx, key)
        due, now = min(regular, await schedule.next_extra(tx, key) or regular), tx.now
    if now < due and regular - now <= 2 * interval:
        return due - now
    async with resident.db.write() as tx:
        await consults.collect_replies(tx, resident.settings)
        if not 0 < regular - now <= 2 * interval:  # it is due, or the clock was set back
            await _skip_to_next(tx, resident)
    if now >= due:
        try:
            await wake(resident, "clock" if now >= regular else "extra")
        except Paused:
            async with resident.db.write() as tx:
                await schedule.ring(tx, key)  # what it was for waits for her next regular wake
            return POLL_SECONDS
    return 0


async def _regular(tx: Transaction, key: str) -> float:
    return await tx.value("SELECT due FROM regular_wakes WHERE resident = ?", key) or tx.now


async def _skip_to_next(tx: Transaction, resident: Resident) -> None:
    """Sets her next regular wake to the first slot after now, whichever way the clock jumped."""
    due, interval = await _regular(tx, resident.key), resident.section.wake_seconds
    # Rounding can put the slot that has just been served a hair after now.
    due += math.floor((tx.now - due) / interval + 1.001) * interval
    await tx.run("INSERT OR REPLACE INTO regular_wakes VALUES (?, ?)", resident.key, due)
