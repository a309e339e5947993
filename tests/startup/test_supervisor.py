"""A part that fails is an alarm, and is started again alone."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from ajar.house.audit import alarms, record
from ajar.house.errors import AjarError, StorageError
from ajar.startup import supervisor
from ajar.startup.supervisor import Supervisor
from simulation.clock import SteppedClock
from simulation.loopback_discord.guild import until


@pytest.fixture
def clock():
    return SteppedClock()


@asynccontextmanager
async def supervised(db, **tasks):
    running = asyncio.create_task(Supervisor(db).run(tasks))
    yield
    assert running.cancel(), "the supervisor ended by itself"
    await asyncio.wait([running])


def failing(*errors):
    """A task that raises each of these in turn, and is then done."""

    async def task():
        task.runs += 1
        if task.runs <= len(errors):
            raise errors[task.runs - 1]

    task.runs = 0
    return task


async def sounding(db):
    async with db.read() as tx:
        return [alarm.message for alarm in await alarms.sounding(tx)]


async def test_a_task_that_keeps_failing_is_one_alarm_and_restarts_no_other(db, clock):
    sage, sense = failing(*[AjarError("Her hinge is rusted.")] * 3), failing()
    async with supervised(db, Sage=sage, sense=sense):
        await until(lambda: clock.advance(5) or sage.runs == 4)
        assert await sounding(db) == ["Sage failed, and is tried again. Her hinge is rusted."]
    assert sense.runs == 1 and clock.ticks >= 10 + 20 + 40
    async with db.read() as tx:
        assert await record.count(tx, record.Kind.ALARM) == 1


async def test_the_alarm_ends_once_the_task_has_been_well_for_long(db, clock):
    async def cleared():
        clock.advance(600)
        return not await sounding(db)

    async with supervised(db, Sage=failing(AjarError("No."))):
        await until(lambda: sounding(db))
        await until(cleared)
    assert clock.ticks >= supervisor.WELL_SECONDS


async def test_an_error_that_we_did_not_word_stays_out_of_the_alarm(db, caplog):
    async with supervised(db, Sage=failing(ExceptionGroup("", [KeyError("zqsecret")]))):
        assert await until(lambda: sounding(db)) == [
            "Sage failed, and is tried again. The log says why."
        ]
    assert "KeyError" in caplog.text


async def test_a_task_outlasts_a_disk_too_full_for_its_alarm(db, clock, monkeypatch, caplog):
    async def full(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(alarms, "sound", full)
    task = failing(*[StorageError("The disk is full.")] * 3)
    async with supervised(db, Sage=task):
        await until(lambda: clock.advance(5) or task.runs == 4)
    assert caplog.text.count("The disk is full.") == 1
