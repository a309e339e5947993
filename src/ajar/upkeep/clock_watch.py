"""Notices when the clock jumps or the machine has slept, and puts that on the record."""

import logging

from ajar.house.audit import record
from ajar.house.database import Database
from ajar.house.errors import StorageError

log = logging.getLogger(__name__)

CLOCK_SECONDS = 10
NOTICEABLE_SECONDS = 60


async def mind_the_clock(db: Database) -> None:
    """Her rhythm goes by neither the date nor time asleep. The record says why its dates leap."""
    clock = db.clock

    def gaps() -> dict[str, float]:
        asleep = clock.suspended()
        return {"suspend": asleep, "jump": clock.now() - clock.elapsed() - asleep}

    before = gaps()
    while True:
        await clock.wait(CLOCK_SECONDS)
        for event, gap in gaps().items():
            if abs(seconds := round(gap - before[event])) >= NOTICEABLE_SECONDS:
                try:
                    async with db.write() as tx:
                        facts = {"event": event, "seconds": seconds}
                        await record.append(tx, record.Kind.CLOCK, record.HOUSE, facts)
                except StorageError:
                    continue
                log.warning("%s Nothing is replayed or lost.", _told(event, seconds))
            before[event] = gap


def _told(event: str, seconds: int) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    span = f"{hours:,} h {minutes} min"
    if event == "suspend":
        return f"The machine was asleep for {span}."
    return f"The clock jumped {'forward' if seconds > 0 else 'back'} by {span}."
