import asyncio

from ajar.house.clock import Clock

NOON = 1_767_268_800.0  # 2026-01-01 12:00 UTC


class FakeClock(Clock):
    """Stands still until a test, or a sleeper, moves it."""

    def __init__(self):
        self.wall = NOON
        self.ticks = 0.0

    def now(self):
        return self.wall

    def elapsed(self):
        return self.ticks

    def advance(self, seconds):
        self.wall += seconds
        self.ticks += seconds

    async def sleep(self, seconds):
        self.advance(max(seconds, 0))
        await asyncio.sleep(0)

    wait = sleep


class SteppedClock(FakeClock):
    """Sleepers wake only when the test has moved it past their time."""

    asleep = 0.0

    def suspended(self):
        return self.asleep

    async def wait(self, seconds):
        due = self.ticks + seconds
        while self.ticks < due:  # noqa: ASYNC110
            await asyncio.sleep(0.002)

    sleep = wait
