"""Runs the house's tasks. One that fails raises an alarm and is started again, alone."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

from ajar.features.feature import Task
from ajar.house.audit import alarms
from ajar.house.database import Database
from ajar.house.errors import AjarError, StorageError
from ajar.house.threads import first_of, until_one_ends

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 10.0
LONGEST_RETRY_SECONDS = 900.0
WELL_SECONDS = 2 * 3600
"""Longer than between two wakes, so that a fault in every wake is one alarm and not many."""
LOOK_SECONDS = 60

_ALARM = "task:"


class Supervisor:
    def __init__(self, db: Database) -> None:
        self._db, self._clock = db, db.clock
        self._failed_at: dict[str, float] = {}

    async def run(self, tasks: Mapping[str, Task]) -> None:
        """Until it is cancelled."""
        tasks = {"Clearing alarms": self._clear_old_alarms, **tasks}
        await until_one_ends(*(self._keep(name, task) for name, task in tasks.items()))

    async def _keep(self, name: str, task: Task) -> NoReturn:
        pause: float | None = 0
        retry = 0.0
        while pause is not None:
            try:
                pause = await task()
            except Exception as error:
                again = self._is_unwell(name)
                await self._report(name, error, again)
                grown = 2 * retry if again and not isinstance(error, StorageError) else 0
                pause = retry = min(max(grown, FIRST_RETRY_SECONDS), LONGEST_RETRY_SECONDS)
            await self._clock.wait(pause or 0)
        while True:
            await asyncio.Event().wait()

    async def _report(self, name: str, error: Exception, again: bool) -> None:
        self._failed_at[name] = self._clock.elapsed()
        error = first_of(error)
        # The text of an error that we did not word may hold a member's, so only the log gets it.
        cause = str(error) if isinstance(error, AjarError) else "The log says why."
        told = f"{name} failed, and is tried again. {cause}"
        if not (again or isinstance(error, AjarError)):
            log.error("%s failed.", name, exc_info=error)
        try:
            async with self._db.write() as tx:
                await alarms.sound(tx, _ALARM + name, told)
        except StorageError:
            if not again:
                log.error("%s", told)

    def _is_unwell(self, name: str) -> bool:
        return self._clock.elapsed() - self._failed_at.get(name, float("-inf")) < WELL_SECONDS

    async def _clear_old_alarms(self) -> float:
        with suppress(StorageError):
            async with self._db.write() as tx:
                for alarm in await alarms.sounding(tx):
                    name = alarm.cause.removeprefix(_ALARM)
                    if name != alarm.cause and not self._is_unwell(name):
                        await alarms.clear(tx, alarm.cause)
        return LOOK_SECONDS
