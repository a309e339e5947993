"""One wake: she is shown where things stand, uses what tools she likes, and says what she likes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import filelock

from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.privacy import forgetting
from ajar.residents import consults, loop_watch, room, schedule, wakes
from ajar.residents.resident import Resident
from ajar.residents.wake.ending import Ended, end
from ajar.residents.wake.opening import opening
from ajar.residents.wake.steps import take_steps
from ajar.residents.wakes import Cause, Destination, Wake


class Paused(AjarError):
    def __init__(self, by: str) -> None:
        super().__init__(f"The house is paused, by {by}. Nobody wakes until `ajar resume`.")


async def wake(resident: Resident, cause: Cause, said: str = "") -> Ended:
    """`said` is what an operator says to her in it."""
    async with _alone(resident):
        await forgetting.made_way(resident.db)
        async with resident.db.write() as tx:
            begun = await _begin(tx, resident, cause, said)
        if begun.destination != "consult":
            await loop_watch.watch(resident, begun)
        async with resident.db.write() as tx:
            conversation = await opening(tx, resident, begun, said)
            left = await wakes.steps_left(tx, resident.key, resident.section.daily_steps)
        allowed = min(left, resident.section.steps_per_wake)
        return await end(resident, begun, await take_steps(resident, begun, conversation, allowed))


async def recover(resident: Resident) -> None:
    """Ends whatever a kill, a stop or a full disk left open."""
    async with _alone(resident):
        pass


async def _begin(tx: Transaction, resident: Resident, cause: Cause, said: str) -> Wake:
    if by := await resident.council.paused_by(tx):
        raise Paused(by)
    key, mark = resident.key, await room.mark(tx)
    destination: Destination = "room"
    if not said and await consults.waiting_for(tx, key):
        destination = "consult"
    elif (
        resident.settings.discord.shared_channel_id is None
        or await wakes.unfollowed_today(tx, key, mark) >= resident.section.unfollowed_posts
    ):
        destination = "journal"
    # Each wake must serve something that is due, or one that keeps failing would never stop.
    booked = destination == "consult" and await schedule.ring_for_consult(tx, key)
    hops = 0 if booked else await schedule.ring(tx, key)
    cycle = await resident.council.last_cycle(tx)
    return await wakes.begin(tx, key, cause, hops, destination, cycle, mark)


@asynccontextmanager
async def _alone(resident: Resident) -> AsyncIterator[None]:
    """One wake of hers at a time, in any process. Whoever holds the lock ends what is left open."""
    file = resident.home.wake_lock_file(resident.key)
    # A try never blocks, and one on a thread could take the lock after its wait was cancelled.
    async with filelock.AsyncFileLock(file, run_in_executor=False):
        async with resident.db.read() as tx:
            unended = await wakes.unended(tx, resident.key)
        for left_open in unended:
            await end(resident, left_open)
        yield
