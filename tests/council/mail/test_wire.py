from dataclasses import replace

import pytest

from ajar.council import wire
from ajar.council.seats import VOICES
from ajar.house.settings import Settings
from ajar.mailbox import outbox
from simulation.scripted import play
from tests.council.story import (
    DOWN,
    asked,
    cycle,
    dial_options,
    do,
    entries,
    holding,
    rows,
    thought,
    verdicts,
)


@pytest.fixture
def her(her, actor):
    actor.at("transmission", "Is anybody there?")
    return replace(her, settings=Settings(discord={"guild_id": 1, "shared_channel_id": 3}))


async def can_send(her):
    return any(move.startswith("SEND") for move in await dial_options(her))


async def member_says(db, key, text):
    post = await do(db, outbox.find, "transmission:1")
    return await do(db, wire.member_answers, post, key, "discord:7", "Ada", text)


async def test_the_voices_of_one_cycle_get_it_and_the_weave_returns_sealed(her, actor, db):
    actor.at("weave", "zqweave")
    await play(her, "SEND council", "PASS")
    await cycle(her)
    await cycle(her)
    heard = await holding(db, "Is anybody there?")
    assert sorted((x.occasion.number, x.call.seat) for x in heard) == [
        (1, voice) for voice in sorted(VOICES)
    ]
    assert "zqweave" not in (await thought(db, await play(her, "OPEN wire"))).text
    assert (await thought(db, await play(her, "PASS"))).by("opened") == ["zqweave"]


async def test_send_is_off_the_dial_until_she_has_opened_the_return(her, db):
    turn = await play(her, "SEND council", "PASS")
    assert not any(move.startswith("SEND") for move in her.executive.options[-1])
    assert any("cannot send" in taste for taste in (await thought(db, turn)).by("taste"))
    await cycle(her)
    await play(her, "SCAN wire", "PASS")
    assert not await can_send(her)
    await play(her, "OPEN wire", "SEND room", "PASS")
    assert [e["to"] for e in await entries(db, "wire") if "to" in e] == ["council", "room"]


async def test_a_return_stays_sealed_until_she_has_had_its_last_part(her, actor):
    actor.at("weave", "Word upon word. " * 700)
    await play(her, "SEND council", "PASS")
    await cycle(her)
    await play(her, "OPEN wire")
    assert not await can_send(her)
    await play(her, "SKIP wire")
    assert await can_send(her)


async def test_a_failed_weave_is_no_return_and_the_next_cycle_is_asked(her, actor, db):
    await play(her, "SEND council", "PASS")
    actor.at("weave", DOWN)
    await cycle(her)
    actor.at("weave", "zqweave")
    await cycle(her)
    assert await rows(db, "SELECT text FROM returns") == [("zqweave",)]


async def test_members_replies_to_the_room_return_sealed_and_once(her, db):
    await play(her, "SEND room", "PASS")
    assert await rows(db, "SELECT purpose, target FROM posts") == [("transmission", "3")]
    for key, text in [("m1", "zqhere \ud83d"), ("m1", "zqhere \ud83d"), ("m2", "zqregret")]:
        assert await member_says(db, key, text)
    await do(db, wire.withdraw, "m2")
    await cycle(her)
    await play(her, "OPEN wire")
    assert await holding(db, "zq") == []

    prompt = await thought(db, await play(her, "PASS"))
    (block,) = [block for block in prompt.blocks if block.path == "opened"]
    assert (block.text, block.form, block.from_member) == (r"Ada: zqhere \ud83d", "quoted", True)


async def test_a_flood_of_replies_is_refused_past_the_limit(her, db):
    await play(her, "SEND room", "PASS")
    taken = [await member_says(db, f"m{n}", "Here.") for n in range(51)]
    assert taken == [True] * 50 + [False]


async def test_a_return_that_says_nobody_answered_arrives_after_the_set_time(her, db, clock):
    await play(her, "SEND room", "PASS")
    clock.advance(her.settings.council.wire_wait_seconds - 1)
    assert "OPEN wire" not in await dial_options(her)
    clock.advance(1)
    turn = await play(her, "OPEN wire", "PASS")
    assert (await thought(db, turn)).by("opened") == ["Nobody answered."]
    assert await can_send(her)


@pytest.mark.parametrize(
    ("said", "looks"),
    [("", ["no"]), (DOWN, ["broken"]), ("I refuse to send anything.", [])],
)
async def test_silence_a_fault_or_a_refusal_sends_nothing(her, actor, db, said, looks):
    actor.at("transmission", said)
    await play(her, "SEND room", "PASS")
    assert await rows(db, "SELECT * FROM posts") == await entries(db, "wire") == []
    assert [verdict for about, verdict in await verdicts(db) if about == "transmission"] == looks
    assert await can_send(her)
    assert len(await asked(db, "transmission")) == 1
