"""A letter that its sender deletes is erased, whatever had become of it."""

import pytest

from ajar.council.cycle.deep import deep_cycle
from ajar.features.memory import indexes
from ajar.house.audit import record
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.trace import trace
from ajar.house.audit.verify import verify
from ajar.house.database import Database
from ajar.mailbox import outbox
from ajar.mailbox.deletion import erase_letter
from ajar.mailbox.letter import Address
from ajar.upkeep.forgetting import carry_out
from simulation.gossip import MARKER
from simulation.scripted import play, write
from simulation.stories import count, forget, found_in


def echo(prompt):
    return f"Dear friend: {' '.join(dict.fromkeys(MARKER.findall(prompt)))}."


async def delete(db, letter):
    async with db.write() as tx:
        await erase_letter(tx, letter)


async def left_after_upkeep(home, db, *markers):
    await carry_out(home, db, running=True)
    async with db.read() as tx:
        await verify(tx)
    return found_in(home, *markers)


@pytest.mark.parametrize(
    ("reply", "moves"),
    [
        (echo, ["PASS"]),
        (echo, ["OPEN mailbox", "PASS"]),
        ("", ["OPEN mailbox", "PASS"]),
        ("", ["OPEN mailbox", "SHELVE mailbox"]),
        ("I refuse to discuss zqsecret.", ["OPEN mailbox", "PASS"]),
        (Fault("HTTP 400: cannot read zqsecret"), ["OPEN mailbox", "PASS"]),
    ],
    ids=["sealed", "answered", "left", "shelved", "refused", "failed"],
)
@pytest.mark.parametrize("times", [1, 1700], ids=["short", "in parts"])
async def test_no_byte_of_it_stays_in_any_state(home, db, nova, script, reply, moves, times):
    script.says(reply, when="zqsecret")
    letter = await write(db, "Ada", "zqsecret " * times)
    await write(db, "Bob", "zqhis")
    await play(nova, *moves)
    await delete(db, letter)
    await delete(db, letter)
    async with db.read() as tx:
        assert not await trace(tx, "zqsecret")
    assert await left_after_upkeep(home, db, "zqsecret", "zqhis") == ["zqhis"]


async def test_what_a_turn_goes_on_to_store_of_it_is_erased_too(home, db, nova, script):
    letter = await write(db, "Ada", "zqsecret " * 1700, address=Address("discord", "1", "2"))
    script.says(echo, when="zqsecret")
    speak = script.speak

    async def meanwhile(prompt, sampling):
        script.speak = speak
        await delete(db, letter)
        await carry_out(home, db, running=True)
        return await speak(prompt, sampling)

    await play(nova, "OPEN mailbox")
    script.speak = meanwhile
    await play(nova, "PASS")
    assert not await left_after_upkeep(home, db, "zqsecret")
    assert not await count(db, "posts WHERE purpose = 'reply'")


async def test_her_later_replies_lose_only_their_quotations_of_it(home, db, nova, script):
    script.replies(echo)
    first = await write(db, "Ada", "zqsecret")
    await play(nova, "OPEN mailbox", "PASS")
    await write(db, "Ada", "zqkept")
    await play(nova, "OPEN mailbox", "PASS")
    await delete(db, first)
    assert not await left_after_upkeep(home, db, "zqsecret")
    assert await count(db, "replies WHERE text = 'Dear friend: [erased] zqkept.'")


async def test_a_queued_reply_still_goes_out_but_without_the_letters_words(home, db, nova, script):
    script.replies(echo)
    letter = await write(db, "Ada", "zqsecret", address=Address("discord", "1", "2"))
    await play(nova, "OPEN mailbox", "PASS")
    await delete(db, letter)
    await carry_out(home, db, running=True)
    async with db.write() as tx:
        post = await outbox.find(tx, f"reply:{letter}")
        (part,) = await outbox.parts(tx, post)
        await outbox.sent(tx, post, part, 3)
    assert part.text == "Dear friend: [erased]."
    assert not await left_after_upkeep(home, db, "zqsecret", "Dear friend")


async def test_many_deletions_share_a_sweep_and_end_no_cycle(home, db, nova, clock, monkeypatch):
    sweeps, sweep = [], Database.sweep
    monkeypatch.setattr(Database, "sweep", lambda db: sweeps.append(1) or sweep(db))
    letters = [await write(db, "Ada", f"zqsecret {n}") for n in range(3)]
    await play(nova, "OPEN mailbox", "PASS")

    async def between_seats():
        while letters:
            await delete(db, letters.pop())
            await carry_out(home, db, running=True)

    await deep_cycle(nova, between_seats)
    async with db.read() as tx:
        (cycle,) = await record.entries(tx, kind=record.Kind.CYCLE)
    assert len(sweeps) == 1 and not cycle.facts["absent"]
    clock.advance(60)
    assert not await left_after_upkeep(home, db, "zqsecret")
    assert len(sweeps) == 2


@pytest.mark.parametrize("erased_by", ["deletion", "forgetting"])
async def test_an_open_letter_goes_from_cycles_seeds_replies_and_indexes(
    home, db, nova, script, erased_by
):
    async def nothing():
        pass

    script.says(echo)
    letter = await write(db, "Ada", "Note: zqopen", open=True)
    await play(nova, "OPEN mailbox", "PASS")
    await deep_cycle(nova, nothing)
    await write(db, "Bob", "zqhis")
    await write(db, "Ada", "zqlater")
    await play(nova, "OPEN history", "OPEN mailbox", "PASS")
    for index in indexes():
        await index.add_words(db)
    assert await count(db, "seeds JOIN texts ON texts.id = seeds.text AND texts.text LIKE '%zqo%'")
    assert await count(db, "history_index WHERE words LIKE '%zqopen%'")
    assert not await count(db, "replies WHERE text LIKE '%zqopen%' AND text LIKE '%zqhis%'")
    await (delete(db, letter) if erased_by == "deletion" else forget(home, db, "terminal:Ada"))
    left = await left_after_upkeep(home, db, "zqopen", "zqlater", "zqhis")
    assert left == ["zqlater"] * (erased_by == "deletion") + ["zqhis"]
