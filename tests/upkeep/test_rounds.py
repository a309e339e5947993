import asyncio
import socket
import tempfile
from contextlib import asynccontextmanager, suppress

import pytest

from ajar.council.rhythm import Rhythm
from ajar.features import reach
from ajar.features.feature import Running
from ajar.house.audit import alarms, calls, record
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.verify import verify
from ajar.house.database import Database
from ajar.startup.supervisor import Supervisor
from ajar.upkeep import clock_watch, watchdog
from simulation.clock import SteppedClock
from simulation.loopback_discord.guild import until
from simulation.scripted import make_nova, write
from simulation.stories import count

HOUR = 3600


@pytest.fixture
def clock():
    return SteppedClock()


@pytest.fixture
def systemd(monkeypatch):
    """Returns what the house has told it since the last call."""
    with (
        tempfile.TemporaryDirectory() as folder,  # a socket's path must be short
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener,
    ):
        listener.bind(f"{folder}/notify")
        listener.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", f"{folder}/notify")

        def heard():
            messages = []
            with suppress(BlockingIOError):
                while True:
                    messages.append(listener.recv(64).decode())
            return messages

        yield heard


@asynccontextmanager
async def beside(*work):
    tasks = [asyncio.create_task(one) for one in work]
    await asyncio.sleep(0)
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        for task in tasks:
            with suppress(asyncio.CancelledError):
                await task


async def entries(db, kind):
    async with db.read() as tx:
        return await record.entries(tx, kind=kind)


async def test_systemd_is_reassured_until_a_call_has_hung_for_hours(db, clock, systemd, nova):
    async def alarmed():
        clock.advance(HOUR)
        async with db.read() as tx:
            return await alarms.sounding(tx)

    heard = []
    async with beside(watchdog.reassure(db, asyncio.get_running_loop())):
        await until(lambda: heard.extend(systemd()) or len(heard) == 2)
        assert heard == ["READY=1", "WATCHDOG=1"]
        async with db.write() as tx:
            await calls.begin(tx, Question(Occasion("turn", 1), "executive", "thought", ()), "m")
        assert "restart" in (await until(alarmed))[0].message
        systemd()
        for _ in range(5):
            await alarmed()
            await asyncio.sleep(0.01)
        assert not systemd()


async def test_systemd_is_not_reassured_while_the_doors_loop_is_blocked(db, systemd):
    blocked = asyncio.new_event_loop()
    async with beside(watchdog.reassure(db, blocked)):
        await asyncio.sleep(0.05)
        assert systemd() == ["READY=1"]
        await asyncio.to_thread(blocked.run_until_complete, asyncio.sleep(0.01))
        assert await until(systemd) == ["WATCHDOG=1"]
    blocked.close()


async def test_a_reach_question_that_nobody_used_is_erased_once_it_expires(db, home, nova, clock):
    async with db.write() as tx:
        for card, seconds in [("a", 300), ("b", 10**9)]:
            await tx.run(
                "INSERT INTO reach_cards VALUES (?, ?, '{}', NULL)", card, tx.now + seconds
            )
    running = Running(home, nova.settings, db, nova=nova, door_loop=None)
    async with beside(Supervisor(db).run(reach.FEATURE.tasks(running))):
        await until(lambda: clock.advance(60) or count(db, "reach_cards WHERE claim IS NULL"))
    assert await count(db, "reach_cards WHERE id = 'b' AND claim IS NOT NULL")


@pytest.mark.parametrize(
    ("event", "seconds", "told"),
    [
        ("jump", 48 * HOUR, "jumped forward by 48 h"),
        ("jump", -48 * HOUR, "jumped back by 48 h"),
        ("suspend", 9 * HOUR, "asleep for 9 h"),
    ],
)
async def test_a_jump_or_a_suspend_is_reported_and_her_rhythm_goes_on_as_it_was(
    db, home, clock, script, caplog, event, seconds, told
):
    async with Database.open(home.database_file, clock, hers=True) as her_db:
        nova = make_nova(her_db, home, script)
        await write(db, "Ada", "hello")
        script.will("OPEN mailbox")
        async with beside(clock_watch.mind_the_clock(db), Rhythm(nova).run()):
            await until(lambda: entries(db, "cycle"))
            clock.wall += seconds
            clock.asleep += seconds * (event == "suspend")
            clock.advance(clock_watch.CLOCK_SECONDS)
            (noticed,) = await until(lambda: entries(db, "clock"))
            assert len(await entries(db, "turn")) == 1

            async def second_turn():
                clock.advance(1)
                return len(await entries(db, "turn")) == 2

            await until(second_turn)
    assert noticed.facts == {"event": event, "seconds": seconds} and told in caplog.text
    assert clock.ticks >= 60 and len(await entries(db, "cycle")) == 1
    assert (await entries(db, "letter"))[0].facts["event"] == "answered"
    async with db.read() as tx:
        await verify(tx)
