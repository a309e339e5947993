"""Letters that are edited or deleted while she reads them, and readings that fail."""

import pytest

from ajar.engines.engine import Answer
from ajar.house.settings import Settings
from ajar.mailbox import intake
from ajar.mailbox.letter import Address
from simulation.scripted import play, write
from tests.council.mail.test_mail import LONG
from tests.council.story import DOWN, asked, dial_options, do, in_turn, letters, rows, thought
from tests.council.turn.test_recovery import restarts

BODIES = "SELECT state, body FROM letters JOIN letter_bodies ON letter = id ORDER BY id"


async def edit(db, body):
    incoming = intake.Incoming(
        sender_id="terminal:Ada", sender="Ada", place="terminal", body=body, key="m1"
    )
    await do(db, intake.revise, Settings(), incoming)


def meanwhile(act, words):
    async def said(_):
        await act()
        return words

    return said


@pytest.mark.parametrize("edited", ["Is it blue?", "Is it red? Or blue?", "Is it"])
async def test_an_edit_while_she_writes_waits_as_a_letter_of_its_own(her, actor, db, edited):
    actor.at("reply", meanwhile(lambda: edit(db, edited), "Red."))
    await write(db, "Ada", "Is it red?", key="m1", address=Address("discord", "@7"))
    await play(her, "OPEN mailbox", "PASS")
    assert await rows(db, BODIES) == [("answered", "Is it red?"), ("waiting", edited)]

    await edit(db, "Is it green?")
    actor.at("reply", "Green.")
    await play(her, "OPEN mailbox", "PASS")
    assert await rows(db, BODIES) == [("answered", "Is it red?"), ("answered", "Is it green?")]
    assert await letters(db) == [("answered", "Red."), ("answered", "Green.")]
    assert await rows(db, "SELECT target FROM posts") == [("@7",), ("@7",)]


async def test_an_edit_between_parts_is_kept_whenever_the_house_stops(her, actor, home, db):
    actor.at("notes", meanwhile(lambda: edit(db, "Never mind."), "Noted."))
    actor.at("reply", "Thank you.")
    await write(db, "Ada", LONG, key="m1")
    await play(her, "OPEN mailbox")
    found = set()
    async for after in restarts(her, home, play(her, "PASS")):
        found.add(tuple(await rows(after, BODIES)))
        assert await rows(after, "SELECT id FROM letters WHERE seen") == []
    assert found == {
        (("waiting", LONG),),
        (("waiting", "Never mind."),),
        (("answered", LONG), ("waiting", "Never mind.")),
    }


async def test_a_refusal_to_read_on_leaves_the_letter_whole(her, actor, db):
    actor.at("notes", "I refuse to read on.")
    await write(db, "Ada", LONG, key="m1")
    await play(her, "OPEN mailbox", "PASS")
    assert await rows(db, BODIES) == [("answered", LONG)]


async def test_an_edit_that_she_has_not_seen_cannot_be_shelved(her, actor, db):
    actor.at("reply", meanwhile(lambda: edit(db, "Please answer."), ""))
    await write(db, "Ada", "Hello.", key="m1")
    await play(her, "OPEN mailbox", "PASS")
    assert await rows(db, BODIES) == [("waiting", "Please answer.")]
    assert "SHELVE mailbox" not in await dial_options(her)


@pytest.mark.parametrize(
    ("purpose", "body", "said"),
    [
        ("reply", "Hello.", DOWN),
        ("reply", "Hello.", Answer("<think>Hm", {}, 1, 1, cut=True)),
        ("notes", LONG, DOWN),
    ],
    ids=["fault", "cut off", "fault in a part"],
)
async def test_a_letter_whose_call_failed_goes_back_and_is_never_shelved(
    her, actor, db, purpose, body, said
):
    actor.at(purpose, said)
    await write(db, "Ada", body, address=Address("discord", "@7"))
    await write(db, "Ben", "Hello.", address=Address("discord", "@8"))
    turn = await play(her, "SKIP mailbox", "PASS")
    assert "shelved" not in (await thought(db, turn)).text
    assert "SHELVE mailbox" not in await dial_options(her)

    actor.at("reply", in_turn(""))
    turn = await play(her, "SKIP mailbox", "SHELVE mailbox")
    assert [x.by("letter")[0] for x in await asked(db, "reply", turn=turn)] == ["Ben"]
    assert await letters(db) == [("waiting", None), ("shelved", None)]
    assert await rows(db, "SELECT target FROM posts") == [("@8",)]
