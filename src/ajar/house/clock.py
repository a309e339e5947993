"""Time, passed in at the edge so that a test can move it."""

import asyncio
import re
import time
from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo

from ajar.house.errors import UsageError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}

ZONE: ContextVar[tzinfo | None] = ContextVar("zone", default=None)
"""`[council] timezone`, for the task that read the settings and all that it starts."""


class Clock:
    def now(self) -> float:
        """Seconds since the epoch, for dates. It can jump either way."""
        return time.time()

    def elapsed(self) -> float:
        """Seconds from an arbitrary start, for rhythms. It only goes forward."""
        return time.monotonic()

    def suspended(self) -> float:
        """Seconds that the machine has slept through, which `elapsed` leaves out."""
        # Linux's boot clock runs on through a suspend. On macOS the one named monotonic does.
        awake_or_not = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
        return time.clock_gettime(awake_or_not) - time.monotonic()

    async def sleep(self, seconds: float) -> None:
        """A pause in a rhythm."""
        await asyncio.sleep(seconds)

    async def wait(self, seconds: float) -> None:
        """A pause for something outside to change, which no hurry can skip."""
        await asyncio.sleep(seconds)


class HurriedClock(Clock):
    """Skips each pause but counts it, so that things happen in their usual order."""

    def __init__(self) -> None:
        self._skipped = 0.0

    def elapsed(self) -> float:
        return super().elapsed() + self._skipped

    async def sleep(self, seconds: float) -> None:
        self._skipped += max(seconds, 0)
        await asyncio.sleep(0)


def start_of_span(since: str | None, now: float) -> float:
    """When a span such as `7d` began. No span reaches back to the start of time."""
    if since is None:
        return 0
    if not (span := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([smhdw])", since.strip(), re.ASCII)):
        raise UsageError("since must be a number and s, m, h, d or w, such as 12h or 7d.")
    return max(now - float(span[1]) * _UNITS[span[2]], 0)


def iso(at: float) -> str:
    """A time for programs: `2026-01-31T09:30:00Z`."""
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def spoken(at: float) -> str:
    """A time for readers: `2026-01-31 10:30 CET`, in the house's zone or else the machine's."""
    return datetime.fromtimestamp(at, UTC).astimezone(ZONE.get()).strftime("%Y-%m-%d %H:%M %Z")
