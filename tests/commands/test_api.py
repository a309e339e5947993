"""The Python API."""

import asyncio

import pytest

import ajar
from simulation.scripted import stored_prompts


class Tides:
    name, about = "tides", "the sea at the harbour"

    async def read(self):
        return ajar.Ready("high water soon", [ajar.Item("High water is at noon.")])


async def test_a_program_opens_a_house_adds_a_channel_sends_runs_and_reads_the_audit(
    home, served, script, db
):
    script.will("OPEN tides", "OPEN mailbox")
    script.replies("At noon.")
    async with ajar.open_house(home.folder) as house:
        house.add_channel(Tides())
        letter = await house.send("Ada", "When is high water?")
        await house.run(turns=3, wait=False)

        assert [(x["id"], x["reply"]) for x in await house.letters()] == [(letter, "At noon.")]
        moves = [entry["move"] for entry in await house.audit("turn")]
    assert moves == ["PASS", "OPEN mailbox", "OPEN tides"]
    assert "> High water is at noon." in (await stored_prompts(db, 2))[0][1]


async def test_the_guide_has_all_twelve_channels(home, served):
    async with ajar.open_house(home.folder) as house:
        await house.run(turns=0)
        (start,) = await house.audit("start")
    assert " ".join(start["channels"]) == (
        "culture diary doorstep headlines history house journal library mailbox offers powerline "
        "sky weather wire"
    )


async def test_a_cancelled_run_leaves_the_house_ready_for_the_next(home, served, script):
    async with ajar.open_house(home.folder) as house:
        run = asyncio.create_task(house.run(wait=False))
        while not await house.audit("turn"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        run.cancel()
        with pytest.raises(asyncio.CancelledError):
            await run
        await house.run(turns=1, wait=False)
        turns = [entry["turn"] for entry in await house.audit("turn", 1000)]
    assert turns == list(range(len(turns), 0, -1))


async def test_a_refused_letter_is_an_error_that_says_why(home):
    async with ajar.open_house(home.folder) as house:
        with pytest.raises(ajar.AjarError, match="it is empty"):
            await house.send("Ada", " ")
