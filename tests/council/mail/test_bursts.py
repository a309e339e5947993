"""Quick messages are read together and answered once, in a scripted scratch house."""

from zlib import crc32

import pytest

from ajar.house.audit.verify import verify
from ajar.house.settings import Settings
from ajar.mailbox import bursts, intake, outbox
from ajar.mailbox.letter import Address
from ajar.upkeep.forgetting import carry_out
from simulation.gossip import MARKER
from simulation.scripted import play, write
from simulation.stories import found_in
from tests.council.story import asked, cycle, do, letters, rows

THREE = ["zqhey", "about my zqquince tree", "should I zqprune it now?"]


def echo(question):
    said = MARKER.findall(str(question.prompt[-1]))
    return f"Dear friend: {' '.join(dict.fromkeys(said))}."


def key_of(text):
    return str(crc32(text.encode()))


async def chat(db, texts=THREE, sender="Ada", **more):
    for text in texts:
        at = Address("discord", "1", key_of(text))
        await write(db, sender, text, key=at.message, address=at, **{"sent_at": 0} | more)


async def edit(db, text, body):
    key = key_of(text)
    edited = intake.Incoming(sender_id="terminal:Ada", sender="Ada", place="", body=body, key=key)
    await do(db, intake.revise, Settings(), edited)


async def posts(db, purpose):
    async with db.read() as tx:
        return [x.address.message for x in await outbox.unposted(tx, "queued") if purpose in x.key]


async def test_asked_about_the_last_letter_she_gets_all_of_its_messages(her, actor, db):
    actor.at("reply", "Wait for winter.")
    for texts in THREE, ["What was my last letter about?"]:
        await chat(db, texts)
        await play(her, "OPEN mailbox", "PASS")
    near = (await asked(db, "reply"))[-1].messages[-1].blocks
    assert [x.text for x in near if x.path == "correspondence"] == [*THREE, "Wait for winter."]


async def test_they_take_one_place_in_line_get_one_reply_and_are_all_recalled(her, actor, db):
    actor.at("reply", "Wait for winter.")
    await chat(db, THREE[:1])
    await chat(db, ["zqbob"], "Bob")
    await chat(db, THREE[1:])
    await play(her, "SKIP mailbox", "PASS")
    (one,) = await asked(db, "reply")
    assert one.by("letter") == ["Ada", *THREE]
    answered = ("answered", "Wait for winter.")
    assert await letters(db) == [answered, ("waiting", None), answered, answered]
    assert await posts(db, "reply") == [key_of(THREE[-1])]

    await chat(db, ["And now?"])
    await play(her, "OPEN mailbox", "PASS")
    assert (await asked(db, "reply"))[-1].by("correspondence") == [*THREE, "Wait for winter."]


@pytest.mark.parametrize(
    "second",
    [
        {"sent_at": bursts.APART_SECONDS + 1},
        {"sent_at": None},
        {"place": "elsewhere"},
        {"open": True},
        {"sender": "Bob"},
        {"texts": ["o" * bursts.CHARACTERS]},
    ],
    ids=lambda changed: next(iter(changed)),
)
async def test_any_other_letter_gets_a_reply_of_its_own(her, db, second):
    await chat(db, ["first"])
    await chat(db, **{"texts": ["second"]} | second)
    await play(her, "OPEN mailbox", "PASS")
    assert len(await posts(db, "reply")) == 2


async def test_one_that_comes_while_she_writes_waits_for_its_own_reply(her, actor, db):
    async def interrupted(_):
        await chat(db, ["late"])
        return "Yes."

    actor.at("reply", interrupted)
    await chat(db)
    await play(her, "OPEN mailbox", "PASS")
    assert await letters(db) == [("answered", "Yes.")] * 3 + [("waiting", None)]


async def test_left_unanswered_they_are_shelved_with_one_notice(her, actor, db):
    actor.at("reply", "")
    await chat(db)
    await play(her, "OPEN mailbox", "SHELVE mailbox")
    assert await letters(db) == [("shelved", None)] * 3
    assert await posts(db, "shelved") == [key_of(THREE[-1])]


async def test_one_edited_while_she_writes_waits_again_and_one_made_long_waits_whole(
    her, actor, db
):
    async def edited(_):
        await edit(db, THREE[0], "zqchanged")
        return "Yes."

    actor.at("reply", edited)
    await chat(db)
    await edit(db, THREE[2], "long " * 2000)
    await play(her, "SKIP mailbox", "PASS")
    sql = "SELECT state, substr(body, 1, 9) FROM letters JOIN letter_bodies ON letter = id"
    assert await rows(db, f"{sql} ORDER BY id") == [
        *(("answered", "zqhey"), ("answered", "about my ")),
        *(("waiting", "long long"), ("waiting", "zqchanged")),
    ]


@pytest.mark.parametrize("gone", THREE)
@pytest.mark.parametrize("when", ["sealed", "while she writes", "answered", "refused"])
async def test_each_can_be_deleted_alone(her, actor, db, home, gone, when):
    async def reply(question):
        if when == "while she writes":
            await do(db, intake.delete, key_of(gone))
        return "I refuse to discuss " * (when == "refused") + echo(question)

    actor.at("reply", reply)
    await chat(db)
    if when == "sealed":
        await do(db, intake.delete, key_of(gone))
    await play(her, "OPEN mailbox", "PASS")
    await do(db, intake.delete, key_of(gone))
    assert len(await posts(db, "reply")) == (when != "while she writes")
    await do(db, lambda tx: tx.run("UPDATE posts SET state = 'posted'"))
    await carry_out(home, db, running=True)
    await do(db, verify)
    markers = MARKER.findall(" ".join(THREE))
    assert found_in(home, *markers) == [one for one in markers if one not in gone]


async def test_her_council_hears_each_open_one(her, db):
    await chat(db, open=True)
    await play(her, "OPEN mailbox", "PASS")
    await cycle(her)
    (one,) = await asked(db, "answer")
    assert sorted(one.by("opened")) == sorted(THREE)
