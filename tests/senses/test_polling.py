"""The senses' own clocks, and the processes that do their heavy work."""

import asyncio
from contextlib import asynccontextmanager

import psutil
import pytest
from pydantic import BaseModel

from ajar.features import checked_settings, senses
from ajar.features.feature import Context
from ajar.house.apart import apart
from ajar.house.audit import alarms
from ajar.house.channel import Empty, Item, NotConnected, Ready
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings import Settings
from ajar.senses import headlines
from ajar.senses.catalog import SensesSettings
from ajar.senses.polling import keep_polling
from ajar.senses.sense import Sense, SenseChannel, Source
from ajar.senses.web import ComeBackLater
from simulation.clock import NOON
from tests.senses.world import polled, rss


class Count(BaseModel):
    at: float


def sense_of(*fetches, keep=1):
    sources = [Source(f"test {n}", f"Source {n}", fetch) for n, fetch in enumerate(fetches)]
    return Sense("test", "", "", sources, 600, Count, lambda _: Ready("a", [Item("b")]), keep)


async def works(last, now):
    return Count(at=now)


@asynccontextmanager
async def running(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])


async def times_tried(db, *results, beside=()):
    """Polls until each result has been given, and returns the seconds from noon of each try."""
    times, done = [], asyncio.Event()

    async def fetch(last, now):
        if len(times) == len(results):
            done.set()
            await asyncio.Event().wait()
        times.append(now - NOON)
        if isinstance(result := results[len(times) - 1], Exception):
            raise result
        return Count(at=now)

    async with running(keep_polling(sense_of(fetch, *beside, keep=3), db)):
        await done.wait()
    return times


async def test_it_backs_off_after_failures_and_waits_as_a_server_asks(db):
    down, busy = AjarError("Down."), ComeBackLater("Busy.", 5000)
    times = await times_tried(db, "ok", down, KeyError("a bug"), down, busy, "ok", "ok")
    assert times == [0, 600, 660, 780, 1020, 6020, 6620]


async def test_a_source_that_stalls_holds_up_no_other(db):
    async def stalls(last, now):
        await asyncio.Event().wait()

    assert await times_tried(db, "ok", "ok", beside=[stalls]) == [0, 600]


async def test_a_restart_does_not_ask_again_before_it_is_due(db, clock):
    await polled(sense_of(works), db)
    clock.advance(100)
    assert await times_tried(db, "ok") == [600]


async def test_kept_readings_are_bounded_and_go_with_their_source(db):
    await times_tried(db, *["ok"] * 10)
    async with db.read() as tx:
        assert await tx.value("SELECT count(*) FROM sense_readings") == 3
    await keep_polling(sense_of(), db)
    async with db.read() as tx:
        assert await tx.value("SELECT count(*) FROM sense_readings") == 0


async def test_a_reading_that_nothing_renews_becomes_stale(db, clock):
    channel = SenseChannel(sense_of(works), db)
    assert await channel.read() == Empty("No reading yet.")
    await polled(sense_of(works), db)
    assert (await channel.read()).taste == "a"
    clock.advance(1801)
    assert (await channel.read()).taste.startswith("Stale since 2026-01-01 12:00 UTC.")


async def test_operators_are_alerted_while_a_source_keeps_failing(db):
    async def fails(last, now):
        raise AjarError("It is unplugged.")

    async def messages_after(fetch):
        await polled(sense_of(fetch), db)
        async with db.read() as tx:
            return [alarm.message for alarm in await alarms.sounding(tx)]

    alarm = "The test sense keeps failing. Source 0: It is unplugged."
    seen = [await messages_after(fetch) for fetch in (fails, fails, fails, works)]
    assert seen == [[], [], [alarm], []]


async def test_work_that_hangs_is_killed():
    before = psutil.Process().children()
    with pytest.raises(AjarError, match=r"The radio took more than 0\.5 s, and was stopped"):
        await apart("The radio", "time:sleep", 600, seconds=0.5)
    assert psutil.Process().children() == before


async def test_work_that_crashes_says_so():
    with pytest.raises(AjarError, match="The radio crashed: exit status 3"):
        await apart("The radio", "os:_exit", 3, seconds=120)


async def test_the_senses_are_off_until_configured(home, db):
    read = {
        c.name: type(await c.read()) for c in await senses.channels(Context(home, Settings(), db))
    }
    off = dict.fromkeys(["powerline", "weather", "headlines"], NotConnected)
    assert read == off | {"sky": Ready, "culture": Empty}


async def test_the_poll_fills_the_channels(home, db, site, monkeypatch):
    site.pages["/"] = rss("A bridge opens")
    asleep = asyncio.Event()

    async def wait(seconds):
        if seconds:
            asleep.set()
            await asyncio.Event().wait()

    monkeypatch.setattr(db.clock, "wait", wait)
    settings = Settings(senses={"headlines": [site.url("/")]})
    async with running(keep_polling(headlines.sense(SensesSettings(**settings.senses)), db)):
        await asleep.wait()
    channels = {
        channel.name: channel for channel in await senses.channels(Context(home, settings, db))
    }
    assert (await channels["headlines"].read()).taste == "A bridge opens"
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("latitude = 40.7", "latitude and longitude go together"),
        ("latitude = 140.7\nlongitude = 1", "senses.latitude"),
        ('latitude = "40,7"\nlongitude = 1', "senses.latitude"),
        ('headlines = ["file:///etc/hosts"]', "senses.headlines.0"),
        ('powerline = ""', "senses.powerline: must be .rtlsdr. or the path"),
        ("weather_seconds = 1", "senses.weather_seconds"),
    ],
)
def test_a_wrong_setting_is_named(home, line, cause):
    home.settings_file.write_text(f"[senses]\n{line}\n")
    with pytest.raises(UsageError, match=cause):
        checked_settings(home)
