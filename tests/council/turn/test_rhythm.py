import asyncio
from dataclasses import replace
from itertools import pairwise

import pytest

from ajar.council.oversight import force
from ajar.council.rhythm import Rhythm
from ajar.engines.engine import FIRST
from ajar.house.errors import StorageError
from ajar.house.settings import Settings
from ajar.startup.supervisor import Supervisor
from simulation.clock import NOON
from simulation.scripted import write
from tests.council.story import KIM, asked, do, entries, letters, rows, sounding


@pytest.fixture
def her(her):
    return replace(her, settings=Settings(rhythm={"steering_seconds": 60, "deep_seconds": 200}))


def taking(clock, seconds):
    def slowly(question):
        clock.advance(seconds)
        return f"That took a while, in {question.occasion}."

    return slowly


async def starts(db, table):
    return [at - NOON for (at,) in await rows(db, f"SELECT at FROM {table} ORDER BY id")]


async def test_turns_and_cycles_come_at_their_intervals_whatever_mail_arrives(her, actor, db):
    async def a_letter_arrives(question):
        await write(db, f"sender {question.occasion.number}", "Hello.")
        return "Hm."

    actor.at("thought", a_letter_arrives)
    await Rhythm(her, turns=5).run()
    assert await starts(db, "turns") == [0, 60, 120, 180, 240]
    assert await starts(db, "cycles") == [0, 200]


async def test_a_turn_that_falls_due_runs_between_two_stages(her, actor, db, clock):
    actor.at("voice", taking(clock, 6))
    actor.at("weave", taking(clock, 60))
    await Rhythm(her, cycles=1).run()
    order = [x.call.purpose for x in await asked(db) if x.call.purpose != "dial"]
    assert order == [
        "thought",
        *["voice"] * 12,
        "thought",
        *["integration"] * 4,
        "weave",
        "thought",
        "answer",
        "seed",
    ]


async def test_a_slow_cycle_delays_the_next_and_nothing_piles_up(her, actor, db, clock):
    delays = iter([1000])
    actor.at("weave", lambda question: taking(clock, next(delays, 0))(question))
    await Rhythm(her, cycles=3).run()
    assert await starts(db, "cycles") == [0, 1250, 1450], "it rests for a quarter of 1000 s"
    assert await starts(db, "turns") == [0, *range(1000, 1450, 60)]


async def test_turns_slower_than_their_interval_do_not_starve_cycles(her, actor, db, clock):
    actor.at("thought", taking(clock, 90))
    await Rhythm(her, turns=12).run()
    cycles = await starts(db, "cycles")
    assert len(cycles) == 6 and all(b - a < 250 for a, b in pairwise(cycles))


async def test_a_machine_that_cannot_keep_up_says_so_and_still_rests(her, actor, db, clock):
    actor.at("thought", taking(clock, 80))
    await Rhythm(her, turns=3).run()
    assert await starts(db, "turns") == [0, 100, 200]
    assert await sounding(db) == ["slow-turns"]

    actor.parts.clear()
    await Rhythm(her, turns=3).run()
    assert await sounding(db) == []


async def test_a_turn_that_falls_due_does_not_wait_for_a_seat_that_is_speaking(
    her, actor, db, clock, monkeypatch
):
    monkeypatch.setattr("ajar.council.rhythm.POLL_SECONDS", 0.01)
    went_first = asyncio.Queue()

    async def weaving(_):
        went_first.get_nowait()
        clock.advance(60)
        return f"The turn went first: {await went_first.get()}. This did: {FIRST.get()}."

    actor.at("thought", lambda _: went_first.put_nowait(FIRST.get()) or "Hm.")
    actor.at("weave", weaving)
    await asyncio.wait_for(Rhythm(her, cycles=1).run(), 60)
    (weave,) = await asked(db, "weave")
    assert weave.call.raw == "The turn went first: True. This did: False."


@pytest.mark.parametrize(
    ("down_for", "turns", "cycles"),
    [(86400, [0, 60], [0]), (10, [50, 110], []), (-86400, [60, 120], [])],
    ids=["a day", "a moment", "the wall clock was set back"],
)
async def test_a_restart_replays_nothing_and_repeats_no_number(
    her, db, clock, down_for, turns, cycles
):
    await Rhythm(her, cycles=1).run()
    clock.wall += down_for
    await Rhythm(her, turns=2).run()
    assert [at - down_for for at in (await starts(db, "turns"))[1:]] == turns
    assert [at - down_for for at in (await starts(db, "cycles"))[1:]] == cycles
    assert [entry["turn"] for entry in await entries(db, "turn")] == [1, 2, 3]


@pytest.mark.parametrize(("during", "calls"), [("thought", 2), ("voice", 14)])
async def test_a_pause_stops_her_after_the_turn_or_stage_in_hand(
    her, actor, db, clock, during, calls
):
    polls = []

    async def pausing(_):
        actor.parts.clear()
        await do(db, force.pause, KIM)
        return "Hm."

    async def wait(_):
        polls.append(len(actor.prompts))
        clock.advance(3600)
        if len(polls) == 3:
            await write(db, "Ada", "Hello.")
            await do(db, force.resume, "Kim")

    actor.at(during, pausing)
    clock.wait = wait
    await Rhythm(her, cycles=1).run()

    assert polls == [calls] * 3
    assert len(await starts(db, "turns")) == 2
    assert await letters(db) == [("waiting", None)]
    assert [entry["absent"] for entry in await entries(db, "cycle")] == [[]]


async def test_she_waits_out_a_full_disk_and_goes_on(her, actor, db):
    second_turn = asyncio.Event()

    def thinking(question):
        if question.occasion.number == 1:
            raise StorageError("The disk is full.")
        second_turn.set()
        return "Hm."

    actor.at("thought", thinking)
    running = asyncio.create_task(Supervisor(db).run({"Nova": Rhythm(her).run}))
    await second_turn.wait()
    running.cancel()
    await asyncio.wait([running])
    assert (await entries(db, "turn"))[0]["outcome"] == "fault"
