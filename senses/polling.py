"""Polls each source on its own clock, so that one that stalls holds up no other."""

import asyncio
import logging

from ajar.house.audit import alarms
from ajar.house.database import Database, Transaction
from ajar.house.errors import AjarError
from ajar.house.text import one_line
from ajar.senses import kept
from ajar.senses.kept import Standing
from ajar.senses.sense import R, Sense, Source
from ajar.senses.web import LONGEST_WAIT_SECONDS, ComeBackLater

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 60
ALARM_AFTER_FAILURES = 3


async def keep_polling(sense: Sense[R], db: Database) -> None:
    """Returns only if the sense has no source."""
    async with db.write() as tx:
        await kept.forget_all_but(tx, sense.name, [source.key for source in sense.sources])
        await _set_alarm(tx, sense)
    async with asyncio.TaskGroup() as tasks:
        for source in sense.sources:
            tasks.create_task(_follow(sense, source, db))


async def poll_once(sense: Sense[R], source: Source[R], db: Database) -> None:
    """Keeps a reading, or why there is none."""
    async with db.read() as tx:
        last = next(iter(await sense.readings(tx, source)), None)
    try:
        reading = await source.fetch(last, tx.now)
    except Exception as error:
        known = isinstance(error, AjarError)
        log.debug("%s failed", source.label, exc_info=not known)
        why = one_line(str(error) if known else f"{type(error).__name__}: {error}", 300)
        wait = error.seconds if isinstance(error, ComeBackLater) else 0
        async with db.write() as tx:
            await kept.failed(tx, sense.name, source.key, why, tx.now + wait)
            await _set_alarm(tx, sense)
        return
    async with db.write() as tx:
        await kept.heard(tx, sense.name, source.key)
        if reading != last:
            await kept.add(tx, source.key, reading.model_dump_json(), sense.keep)
        await _set_alarm(tx, sense)


def pause(standing: Standing, seconds: float, now: float, *, starting: bool) -> float:
    """How long until the next try. It is bounded, since the wall clock can be set back."""
    if standing.failure is None:
        return min(max((standing.heard_at or 0) + seconds - now, 0), seconds)
    # Whoever restarts the house has often just mended the fault.
    backoff = 0 if starting else FIRST_RETRY_SECONDS << min(standing.failures - 1, 12)
    return max(min(backoff, seconds), min(standing.not_before - now, LONGEST_WAIT_SECONDS))


async def _follow(sense: Sense[R], source: Source[R], db: Database) -> None:
    starting = True
    while True:
        async with db.read() as tx:
            standing = (await kept.standings(tx, sense.name)).get(source.key, Standing())
        await db.clock.wait(pause(standing, sense.seconds, tx.now, starting=starting))
        starting = False
        await poll_once(sense, source, db)


async def _set_alarm(tx: Transaction, sense: Sense[R]) -> None:
    known = await kept.standings(tx, sense.name)
    failing = [
        f"{source.label}: {standing.failure}"
        for source in sense.sources
        if (standing := known.get(source.key)) and standing.failures >= ALARM_AFTER_FAILURES
    ]
    cause = f"sense:{sense.name}"
    if failing:
        await alarms.sound(tx, cause, f"The {sense.name} sense keeps failing. {' '.join(failing)}")
    else:
        await alarms.clear(tx, cause)
