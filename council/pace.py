"""When a turn or a cycle is next due, and the alarm for a machine that cannot keep up."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ajar.house.audit import alarms
from ajar.house.database import Database

REST = 0.25
"""However late it is, the next one waits for this share of the time that the last one took."""
IN_A_ROW = 3
NOTICED_SECONDS = 20
"""Anything quicker is no strain, whatever the interval."""


class Pace:
    def __init__(self, db: Database, what: str, setting: str, interval: float) -> None:
        self._db, self._clock = db, db.clock
        self._what, self._setting, self._interval = what, setting, interval
        self._due = self._held = 0.0
        self._late: deque[bool] = deque(maxlen=IN_A_ROW)

    @property
    def seconds_left(self) -> float:
        return self._due - self._clock.elapsed()

    def resume(self, last_began: float | None) -> None:
        """A restart neither hurries her nor makes her wait more than one interval."""
        left = 0 if last_began is None else last_began + self._interval - self._clock.now()
        self._due = self._clock.elapsed() + min(max(left, 0), self._interval)

    def leave_out(self, seconds: float) -> None:
        """Time in which the one in hand was held up, and did no work."""
        self._held += seconds

    @asynccontextmanager
    async def timing(self) -> AsyncIterator[None]:
        began, self._held = self._clock.elapsed(), 0.0
        self._due = began + self._interval
        yield
        took = self._clock.elapsed() - began - self._held
        self._due = max(self._due, self._clock.elapsed() + REST * took)
        self._late.append(took > max(self._interval, NOTICED_SECONDS))
        if len(self._late) == IN_A_ROW and len(set(self._late)) == 1:
            await self._report(took)

    async def _report(self, took: float) -> None:
        cause = f"slow-{self._what}s"
        async with self._db.write(synced=False) as tx:
            if not self._late[0]:
                await alarms.clear(tx, cause)
                return
            await alarms.sound(
                tx,
                cause,
                f"This machine cannot keep her rhythm: a {self._what} takes {took:.0f} s, and one "
                f"is due every {self._interval:g} s. She rests after each, and has fewer. "
                f"Raise rhythm.{self._setting}, or use a quicker model or a server.",
            )
