"""`guild` is the loopback Discord, `bot` the real bot for it, and `online` that bot connected."""

import asyncio
from contextlib import suppress

import pytest

from ajar.bot import session
from ajar.bot.incoming import handling
from ajar.doors import poster
from ajar.house.clock import Clock
from simulation import stories
from simulation.loopback_discord.guild import Guild, until

__all__ = ["bot", "guild", "online"]


class QuickClock(Clock):
    """Tells the real date, and makes every back-off a hundredth as long."""

    skipped = 0.0

    def now(self):
        return super().now() + self.skipped

    def elapsed(self):
        return super().elapsed() * 100

    async def sleep(self, seconds):
        await asyncio.sleep(seconds / 100)


class RunningBot:
    def __init__(self, guild, home):
        self._guild, self._home, self._task = guild, home, None
        self.clock = QuickClock()

    async def start(self, token=None):
        """Connects with the house's `ajar.toml` as it is now. Raises whatever stops the bot."""
        self._guild.configure(self._home)
        ready = asyncio.Event()
        self._task = asyncio.create_task(stories.bot(self._home, token, self.clock, ready))
        await until(lambda: ready.is_set() or self._task.done())
        if self._task.done():
            await self.ended()
        await until(lambda: self._guild.registered)

    async def stop(self):
        if self._task:
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self.ended()

    async def ended(self):
        task, self._task = self._task, None
        await task


@pytest.fixture
def guild():
    with Guild().serving() as server:
        yield server


@pytest.fixture
async def bot(guild, home, monkeypatch):
    monkeypatch.setattr(session, "GUILD_SECONDS", 0.01)
    monkeypatch.setattr(handling, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(poster, "POLL_SECONDS", 0.02)
    running = RunningBot(guild, home)
    yield running
    await running.stop()


@pytest.fixture
async def online(bot):
    await bot.start()
    return bot
