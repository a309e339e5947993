"""Her clock, her ceilings, and a week of both."""

import asyncio
from collections import Counter

import pytest

from ajar.engines.engine import size
from ajar.house.clock import Clock
from ajar.house.errors import StorageError
from ajar.residents import plaza, rhythm
from ajar.residents.wakes import DAY
from ajar.startup import supervisor
from ajar.startup.supervisor import Supervisor
from simulation.clock import NOON
from simulation.loopback_discord.guild import until
from tests.council.story import entries, rows
from tests.residents.living import say, settled, woken
from tests.residents.mind import Mind, use


@pytest.fixture(autouse=True)
async def no_waiting_for_the_disk(db):
    await db._connection.execute("PRAGMA synchronous = OFF")


async def live(clock, seconds, *residents):
    """Starts them, as a house does, and lets that long pass."""
    end = clock.now() + seconds
    for resident in residents:
        await rhythm.start(resident)
    while True:
        pause = min([await rhythm.beat(resident) for resident in residents])
        if clock.now() + pause > end:
            return clock.advance(end - clock.now())
        clock.advance(pause)


async def wakes(db):
    return await rows(db, f"SELECT at - {NOON}, cause FROM wakes ORDER BY id")


async def test_wakes_missed_in_downtime_are_not_replayed_and_a_restart_delays_none(sage, db, clock):
    await live(clock, 1000, sage)
    await live(clock, 1000, sage)
    clock.advance(9000)
    await live(clock, 2000, sage)
    assert await wakes(db) == [(1800, "clock"), (12600, "clock")]


async def test_a_clock_that_is_set_back_does_not_put_her_to_sleep(sage, db, clock):
    await rhythm.start(sage)
    clock.wall -= 30 * DAY
    await rhythm.beat(sage)
    assert await rhythm.beat(sage) == 1800 and await wakes(db) == []


async def test_a_scheduled_wake_survives_a_restart_and_brings_her_note_once(home, db, mind, clock):
    await woken(settled(home, db, mind), use("schedule_wake", minutes=10, note="The bread."))
    clock.advance(700)
    await live(clock, 1800, settled(home, db, mind))
    assert (await wakes(db))[1:] == [(700, "extra"), (2500, "clock")]
    assert ["> The bread." in prompt for prompt in mind.prompts[2:]] == [True, False]


async def test_a_resident_who_always_schedules_another_wake_stops_at_her_ceiling(
    home, db, mind, clock
):
    sage = settled(home, db, mind, daily_extra_wakes=3)
    mind.habit = lambda c: "" if c.rounds else use("schedule_wake", minutes=1, note="again")
    await live(clock, 3500, sage)
    assert [cause for _, cause in await wakes(db)] == ["clock", "extra", "extra", "extra"]
    assert "0 extra wakes" in mind.opening and "no extra wakes left" in str(mind.results[0])


def chatty(to):
    def habit(conversation):
        if conversation.rounds:
            return "So much to say."
        return [
            use("post_on_plaza", to=to, text="And another thing. " * 10),
            use("write_journal", text="Today again a great deal happened. " * 10),
            use("update_state", text="I must remember all of it. " * 10),
        ]

    return habit


async def test_two_residents_cannot_wake_each_other_for_ever(home, db, clock):
    lavish = {"daily_messages": 1000, "daily_extra_wakes": 1000}
    residents = {"sage": lavish, "quill": lavish | {"wake_seconds": DAY}}
    sage, quill = (settled(home, db, Mind(), key, residents=residents) for key in residents)
    sage.model.engine.habit, quill.model.engine.habit = chatty("Quill"), chatty("Sage")
    await live(clock, 3500, sage, quill)
    assert len(await wakes(db)) == 1 + plaza.MOST_HOPS
    assert "Sage says on the plaza:\n> And another thing." in quill.model.engine.opening


async def test_a_plaza_message_wakes_her_only_while_she_has_extra_wakes_left(home, db, clock):
    residents = {"sage": {}, "quill": {"wake_seconds": DAY, "daily_extra_wakes": 2}}
    sage, quill = (settled(home, db, Mind(), key, residents=residents) for key in residents)
    sage.model.engine.habit = chatty("Quill")
    await live(clock, 4 * 1800, sage, quill)
    assert Counter(cause for _, cause in await wakes(db)) == {"clock": 4, "extra": 2}


async def test_a_week_has_48_regular_wakes_a_day_bounded_prompts_and_bounded_spend(home, db, clock):
    paid = {"input_price": 3.0, "output_price": 15.0, "daily_dollars": 0.7}
    residents = {"sage": {}, "quill": {"wake_seconds": DAY}}
    sage = settled(home, db, Mind(), "sage", paid, residents)
    quill = settled(home, db, Mind(), "quill", None, residents)
    mind = sage.model.engine
    mind.habit, quill.model.engine.habit = chatty("Quill"), chatty("Sage")
    clock.advance(DAY / 2 - 900)
    longest = []
    for day in range(7):
        await say(db, f"It is day {day}.", to="sage")
        await live(clock, DAY, sage, quill)
        longest.append(max(size(mind, talk.as_prompt()) for talk in mind.conversations))
        mind.conversations.clear()

    def by_day(what):
        return rows(db, f"SELECT count(*) FROM {what} GROUP BY CAST(at / {DAY} AS INT), resident")

    assert await by_day("wakes WHERE resident = 'sage' AND cause = 'clock'") == [(48,)] * 7
    assert max(await by_day("wakes WHERE cause = 'extra'")) <= (12,)
    assert max(await by_day("plaza JOIN wakes ON wakes.id = wake")) == (12,)
    assert max(longest[2:]) <= max(longest[:2]) + 20
    spent = [dollars for (dollars,) in await rows(db, "SELECT dollars FROM spend")]
    assert len(spent) == 7 and all(0.6 < dollars <= 0.7 for dollars in spent)
    outcomes = Counter(entry["outcome"] for entry in await entries(db, "wake"))
    assert outcomes["fault"] and outcomes["spoke"] > 7 * 30
    assert all("ceiling of $0.70" in entry["cause"] for entry in await entries(db, "fault"))


async def test_her_clock_outlasts_a_full_disk(home, db, mind, monkeypatch):
    monkeypatch.setattr(db, "clock", Clock())
    monkeypatch.setattr(supervisor, "FIRST_RETRY_SECONDS", 0.01)
    mind.will(StorageError("The disk is full."), "Back again.")
    sage = settled(home, db, mind, wake_seconds=0.05)
    keeping = asyncio.create_task(Supervisor(db).run({"Sage": lambda: rhythm.keep(sage)}))

    async def outcomes():
        return [entry["outcome"] for entry in await entries(db, "wake")][:2]

    async def recovered():
        return await outcomes() == ["interrupted", "spoke"]

    try:
        await until(recovered)
    finally:
        keeping.cancel()
        await asyncio.gather(keeping, return_exceptions=True)
