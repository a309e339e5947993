"""Erasure through each package's real writer, so that a change of wording there fails here."""

import json
import sqlite3
from unittest.mock import patch

import pytest

from ajar.council import offers, wire
from ajar.council.oversight import quotes
from ajar.house.audit.verify import verify
from ajar.house.errors import AjarError
from ajar.house.privacy import forgetting, marks
from ajar.residents import consults, room
from ajar.residents.wake import wake
from simulation import stories
from simulation.scripted import play, write
from simulation.stories import count, forget, found_in, reply
from tests.pages.houses import ask_to_quote, text_of


async def column(db, sql):
    async with db.read() as tx:
        await verify(tx)
        return [row[0] for row in await tx.rows(sql)]


async def say(db, user, name, text):
    async with db.write() as tx:
        await room.hear(tx, room.Said(str(user), f"discord:{user}", name, tx.now, text))


@pytest.fixture
async def sage(home, db, model_server):
    home.settings_file.write_text(model_server.toml() + "[discord]\nshared_channel_id = 3\n")
    async with stories.sage(home, db) as her:
        yield her


@pytest.fixture
def steps(model_server):
    """Each is her final text, or her tool calls."""

    def script(*steps):
        for step in steps:
            message = {"content": step}
            if isinstance(step, dict):
                made = [{"name": name, "arguments": json.dumps(a)} for name, a in step.items()]
                message = {"tool_calls": [{"function": function} for function in made]}
            model_server.canned.append((200, json.dumps({"choices": [{"message": message}]})))

    return script


async def test_an_offer_loses_the_name_and_can_still_be_taken(home, db, nova, script):
    await write(db, "Zqada", "Hello.")
    script.thinks("I wonder what Zqada wants.")
    await play(nova, "PASS")
    async with db.write() as tx:
        await offers.draft(tx, "Sage", "I wonder what Zqada wants.", "What does Zqada want?")
    await forget(home, db, "terminal:Zqada")
    assert not found_in(home, "zqada")
    await play(nova, "OPEN offers", "TAKE offers")
    taken = await column(db, "SELECT question FROM offers WHERE taken_turn")
    assert taken == ["What does [erased] want?"]


async def test_a_line_that_is_partly_erased_is_no_longer_public(home, db, nova, script):
    await write(db, "Zqada Lovelace", "Hello.")
    script.thinks("Zqada is patient.")
    await play(nova, "OPEN mailbox", "PASS")
    with patch.object(marks, "on", return_value=set()):  # as a house from before marks asked
        await ask_to_quote(nova, {"Zqada is patient.": "yes"})
    await forget(home, db, "terminal:Zqada Lovelace")
    assert not found_in(home, "zqada")
    text = await text_of(db, home)
    assert "is patient" not in text and "1 line partly erased" in text
    with pytest.raises(AjarError, match="partly erased"):
        async with db.write() as tx:
            await quotes.request(tx, nova.settings, ["[erased] is"], "Grace")


@pytest.mark.parametrize(("pending", "words"), [(False, "[erased]?"), (True, "Why not?")])
@pytest.mark.parametrize("reworded", ["offers SET question", "quotes SET line"])
async def test_only_an_erasure_may_reword_an_offer_or_a_line(db, reworded, pending, words):
    async with db.write() as tx:
        await tx.run("INSERT INTO offers (author, quote, question) VALUES ('Sage', 'Hm', 'Why?')")
        await tx.run("INSERT INTO quotes (letter, line) VALUES (1, 'Why?')")
        if pending:
            await forgetting.ask(tx, "terminal:Ada")
        with pytest.raises(sqlite3.IntegrityError, match="only she"):
            await tx.run(f"UPDATE {reworded} = ?", words)


async def test_a_plaza_message_and_a_consult_lose_the_name(home, db, sage, steps):
    await say(db, 7, "Zqada", "Hello.")
    steps({"read_room": {}}, {"post_on_plaza": {"to": "Nova", "text": "Zqada came."}}, "")
    await wake(sage, "clock")
    async with db.write() as tx:
        for whom in ("Sage", "Nova"):
            await consults.ask(tx, sage.settings, whom, "model", "It misspelt Zqada.", "Grace")
    steps("Ask Zqada.")
    await wake(sage, "extra")
    await forget(home, db, "discord:7")
    assert not found_in(home, "zqada")
    assert await column(db, "SELECT text FROM plaza") == ["[erased] came."]
    assert await count(db, "consults WHERE evidence = 'It misspelt [erased].'") == 2
    assert await column(db, "SELECT answer FROM consults WHERE wake") == ["Ask [erased]."]


SHOWN = "SELECT DISTINCT texts.text FROM blocks JOIN texts ON texts.id = blocks.text WHERE"


async def test_a_namesake_keeps_their_replies_on_the_wire(home, db, nova):
    await play(nova, "SEND room", "PASS")
    for user, text in [(7, "zqhers"), (8, "zqhis"), (7, "Yes"), (8, "Yes")]:
        await reply(db, user, "Sam", text)
    await play(nova, "OPEN wire", "PASS")
    await forget(home, db, "discord:7")
    assert not found_in(home, "zqhers")
    his = ["Sam: zqhis", "Sam: Yes"]
    assert await column(db, "SELECT text FROM returns WHERE sender_id NOT NULL") == his
    assert set(await column(db, f"{SHOWN} blocks.path = 'opened'")) == {*his, None}
    await forget(home, db, "discord:8")
    assert await column(db, f"{SHOWN} blocks.path = 'opened'") == [None]


async def test_taking_a_members_nickname_erases_nothing_of_theirs(home, db, nova):
    await write(db, "Zqbob", "Hello.")
    await play(nova, "SEND room", "PASS")
    await reply(db, 8, "Zqbob", "zqhis")
    await reply(db, 7, "Zqbob: hi", "Hello.")
    await play(nova, "OPEN wire", "PASS")
    his = "texts WHERE text GLOB '*\"Zqbob\"*' OR text = 'Zqbob: zqhis'"
    assert await count(db, his) == 2
    await forget(home, db, "discord:7", "Zqbob")
    assert await count(db, his) == 2


async def test_a_reply_that_she_scanned_is_erased_though_it_was_deleted_since(home, db, nova):
    await play(nova, "SEND room", "PASS")
    key = await reply(db, 7, "Zqada", "zqregret")
    await play(nova, "SCAN wire", "PASS")
    async with db.write() as tx:
        await wire.withdraw(tx, key)
    assert await count(db, "texts WHERE text LIKE '%zqregret%'")
    await forget(home, db, "discord:7")
    assert not found_in(home, "zqada", "zqregret")


async def test_a_name_is_erased_though_its_message_has_left_the_room(home, db, sage, steps):
    await say(db, 7, "Zqada", "Hello.")
    steps({"read_room": {}}, "Welcome, Zqada.")
    await wake(sage, "clock")
    async with db.write() as tx:
        await room.withdraw(tx, "7")
    await forget(home, db, "discord:7")
    assert not found_in(home, "zqada")
    assert await column(db, f"{SHOWN} source GLOB 'room *'") == [None]


@pytest.mark.parametrize("where", ["room", "wire"])
async def test_a_name_is_new_though_another_member_said_it_first(
    home, db, nova, sage, steps, where
):
    await play(nova, "SEND room", "PASS")
    for said in [(8, "Bob", "Where is Zqada?"), (7, "Zqada", "Here.")]:
        if where == "room":
            await say(db, *said)
            steps({"read_room": {}}, "")
            await wake(sage, "clock")
        else:
            await reply(db, *said)
            await play(nova, "OPEN wire", "PASS")
    assert "also a word" not in await forget(home, db, "discord:7")
    assert not found_in(home, "zqada")


async def test_a_common_name_goes_from_all_that_a_wake_which_heard_them_sent_out(
    home, db, nova, sage, steps
):
    steps("Will zqrain come?")
    await wake(sage, "clock")
    await say(db, 7, "Will", "Hello.")
    nova.channels[3].targets["sage"] = "Sage"
    await play(nova, "SEND sage", "PASS")
    steps({"read_room": {}}, {"write_letter": {"text": "Will zqwrote."}}, "Will zqspoke.")
    await wake(sage, "clock")
    steps({"read_room": {}}, "I refuse. Will zqasked.")
    await wake(sage, "clock")
    await play(nova, "OPEN mailbox", "OPEN wire", "PASS")
    assert await count(db, "returns WHERE text = 'Will zqspoke.'")
    assert await count(db, "record_bodies WHERE body LIKE '%Will zqasked%'")
    await forget(home, db, "discord:7")
    assert not found_in(home, "Will zqwrote", "Will zqspoke", "Will zqasked")
    assert await column(db, "SELECT text FROM post_parts") == [
        "**Sage:** Will zqrain come?",
        "**Sage:** [erased] zqspoke.",
        "**Sage:** I refuse. [erased] zqasked.",
    ]


async def test_a_name_in_the_houses_own_wording_goes_from_the_envelope_and_the_scan(home, db, nova):
    """Such a name is taken only from where the mailbox writes a sender."""
    await write(db, "Nova", "Hello.")
    await play(nova, "SCAN mailbox", "PASS")
    mailbox = f"{SHOWN} source = 'mailbox' AND texts.text LIKE '%Nova%'"
    assert len(await column(db, mailbox)) == 2
    await forget(home, db, "terminal:Nova")
    assert await column(db, mailbox) == []


@pytest.mark.parametrize("where", ["room", "wire"])
async def test_a_short_message_is_followed_without_the_name_before_it(
    home, db, nova, script, sage, steps, where
):
    own = ["It is blue.", "It is a door."]
    for thought in own:
        script.thinks(thought)
        await play(nova, "SEND room" if thought == own[0] else "PASS")
    if where == "room":
        await say(db, 7, "Ada", "blue door")
        steps({"read_room": {}}, "Why blue door?")
        await wake(sage, "clock")
    else:
        await reply(db, 7, "Ada", "blue door")
        await play(nova, "OPEN wire")
        script.thinks("Why blue door?")
        await play(nova, "PASS")
    await forget(home, db, "discord:7")
    assert {*own, "Why [erased]?"} <= set(await column(db, "SELECT text FROM texts"))
