"""A local model answers a sender's news and their question in two steps, as one reply."""

import pytest

from ajar.mailbox import deletion, intake, shelf
from simulation.scripted import play, write
from tests.council.mail.test_bursts import chat, key_of
from tests.council.story import DOWN, asked, do, letters

NEWS, QUESTION = "My zqquince has fruited at last.", "What is the zqday and date?"


@pytest.fixture(autouse=True)
def local(actor):
    actor.weighs = True
    actor.at("opening", "Well done.")
    actor.at("reply", "It is Monday.")


async def read(her, body=f"{NEWS} {QUESTION}"):
    await write(her.db, "Ada", body, key="m1")
    await play(her, "OPEN mailbox", "PASS")
    return await letters(her.db)


@pytest.mark.parametrize("body", [f"{NEWS} {QUESTION}", f"{QUESTION}\n\n**{NEWS}** 🎉"])
async def test_each_step_has_one_job_and_the_sender_gets_both(her, db, body):
    assert await read(her, body) == [("answered", "Well done.\n\nIt is Monday.")]
    (opening,), (reply,) = await asked(db, "opening"), await asked(db, "reply")
    assert opening.by("letter") == ["Ada", NEWS]
    assert reply.by("letter") == ["Ada", body] and reply.by("notes") == ["Well done."]
    assert QUESTION in str(reply.messages[-1]) and NEWS not in str(reply.messages[-1])


@pytest.mark.parametrize(
    ("body", "weighs"),
    [
        (f"{NEWS} {QUESTION}", False),
        (f"Hello. {QUESTION}", True),
        (f"[A voice note, as the house heard it]\n{QUESTION}", True),
        (NEWS, True),
        (f"{NEWS * 10} {QUESTION}", True),
    ],
)
async def test_a_server_and_any_other_letter_take_one_step(her, actor, db, body, weighs):
    actor.weighs = weighs
    assert await read(her, body) == [("answered", "It is Monday.")]
    assert not await asked(db, "opening")


@pytest.mark.parametrize(("rest", "seen"), [(DOWN, False), ("", True), ("PASS", True)])
async def test_an_opening_alone_is_never_sent(her, actor, db, rest, seen):
    actor.at("reply", rest)
    assert await read(her) == [("waiting", None)]
    async with db.read() as tx:
        assert (await shelf.find(tx, 1)).seen == seen


@pytest.mark.parametrize(
    ("said", "then"),
    [("I refuse.", ("answered", "I refuse.")), ("", ("waiting", None)), (DOWN, ("waiting", None))],
)
async def test_if_she_goes_no_further_she_is_not_asked_again(her, actor, db, said, then):
    actor.at("opening", said)
    assert await read(her) == [then]
    assert not await asked(db, "reply")


async def test_a_letter_withdrawn_between_the_steps_leaves_nothing(her, actor, db):
    async def withdrawn(_):
        await do(db, intake.delete, "m1")
        return "Well done on the zqquince."

    actor.at("opening", withdrawn)
    assert await read(her) == [("withdrawn", None)]
    assert not await asked(db, "reply")
    await do(db, deletion.finish, [1])
    assert "zq" not in str([(x.text, x.call.raw) for x in await asked(db)])


@pytest.mark.parametrize(("deleted", "kept"), [(NEWS, "zqday"), (QUESTION, "zqquince")])
async def test_deleting_one_of_two_messages_erases_every_copy_of_it(her, db, deleted, kept):
    await chat(db, [NEWS, QUESTION])
    await play(her, "OPEN mailbox", "PASS")
    assert [state for state, _ in await letters(db)] == ["answered"] * 2
    await do(db, intake.delete, key_of(deleted))
    stored = " ".join(x.text for x in await asked(db))
    assert [marker for marker in ("zqday", "zqquince") if marker in stored] == [kept]
