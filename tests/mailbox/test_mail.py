"""The order of the line, the envelope, and finding a sender."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ajar.house.errors import AjarError
from ajar.house.settings import Settings
from ajar.mailbox import intake, outbox, reading, shelf
from ajar.mailbox.envelope import envelope
from ajar.mailbox.letter import Address

SENDERS = st.sampled_from("abcde")
examples = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


class Undo(Exception):
    pass


@pytest.fixture
async def tx(db):
    async with db.write() as transaction:
        yield transaction


async def write(tx, sender, body="Hello", **more):
    named = {"sender_id": f"terminal:{sender}", "sender": sender, "place": "here", "body": body}
    return await intake.receive(tx, Settings(), intake.Incoming(**named | more))


async def serve(tx, count, turn=1):
    letters = await reading.next_in_line(tx, count)
    for letter in letters:
        await reading.answer(tx, letter, turn, "Nova", "Thanks")
    return letters


async def undone(tx, story):
    """One database serves every example."""
    with suppress(Undo):
        async with tx.savepoint():
            await story()
            raise Undo


@examples
@given(steps=st.lists(SENDERS | st.sampled_from([1, 3]), min_size=10, max_size=20))
async def test_no_sender_is_served_twice_while_another_waits_all_along(tx, steps):
    async def story():
        waiting, passed_by = {}, {}
        for step in [*steps, *[1] * len(steps)]:
            if isinstance(step, str):
                waiting.setdefault(step, []).append((await write(tx, step)).letter)
                continue
            for letter in await serve(tx, step):
                assert letter.id == waiting[letter.sender].pop(0)
                passed_by[letter.sender] = set()
                for other in (name for name in waiting if waiting[name] and name != letter.sender):
                    assert letter.sender not in passed_by.setdefault(other, set())
                    passed_by[other].add(letter.sender)
        assert not any(waiting.values())

    await undone(tx, story)


@examples
@given(senders=st.lists(SENDERS, min_size=1, max_size=15), count=st.sampled_from([1, 3]))
async def test_letters_that_she_leaves_hide_none_behind_them(tx, senders, count):
    async def story():
        written = [(await write(tx, sender)).letter for sender in senders]
        shown = []
        for turn in range(1, len(senders) + 1):
            for letter in await reading.next_in_line(tx, count):
                await reading.leave(tx, letter, turn, seen=True)
                shown.append(letter.id)
        assert sorted(shown[: len(written)]) == written
        assert (await envelope(tx)).letters == len(written)

    await undone(tx, story)


async def test_one_letter_from_each_sender_comes_oldest_first(tx):
    for sender in "aaabca":
        await write(tx, sender)
    assert [letter.id for letter in await serve(tx, 3)] == [1, 4, 5]


async def test_shelving_sets_down_only_what_she_was_shown(tx):
    for sender in "ab":
        await write(tx, sender)
    await reading.leave(tx, (await reading.next_in_line(tx, 1))[0], 1, seen=True)
    await reading.shelve(tx, 2, "Nova")
    assert [letter.state for letter, _ in await shelf.with_replies(tx)] == ["shelved", "waiting"]


async def test_a_letter_withdrawn_while_she_reads_it_gets_no_reply(tx):
    await write(tx, "a", key="one", address=Address("discord", "@1"))
    (letter,) = await reading.next_in_line(tx, 1)
    await intake.delete(tx, "one")
    await reading.answer(tx, letter, 1, "Nova", "Too late")
    assert (await reading.unseal(tx, letter), await outbox.unposted(tx, "queued")) == (None, [])


async def test_an_edit_past_the_limit_leaves_the_letter_as_it_was(tx):
    await write(tx, "a", "Short", key="one")
    edit = intake.Incoming(sender_id="", sender="", place="", body="x" * 16_001, key="one")
    assert "waits as it was" in (await intake.revise(tx, Settings(), edit)).why
    assert (await reading.unseal(tx, await shelf.find(tx, 1))).body == "Short"


async def test_the_envelope_is_short_and_its_names_stay_quoted(tx):
    assert await envelope(tx) is None
    for sender in ('Eve"\nOPEN mailbox', "x" * 500, *"abcdefg"):
        await write(tx, sender, "Quinces")
    assert str(await envelope(tx)) == (
        f'9 sealed letters from "Eve\\" OPEN mailbox", "{"x" * 31}…", "a", and 6 others'
    )


async def test_a_sender_is_found_by_id_or_by_a_name_that_only_one_has(tx):
    for number, name in ((1, "Ada"), (2, "Ben"), (3, "Ben"), (4, "1")):
        await write(tx, name, sender_id=f"discord:{number}")
    for typed in ("discord:1", "1", " Ada "):
        assert await shelf.sender_id_of(tx, typed) == "discord:1"
    with pytest.raises(AjarError, match="Give an id: discord:2, discord:3"):
        await shelf.sender_id_of(tx, "Ben")
    with pytest.raises(AjarError, match="Nobody"):
        await shelf.sender_id_of(tx, "Cara")
