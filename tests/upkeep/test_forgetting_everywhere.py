"""Erasure through each package's real writer, so that a change of wording there fails here."""

import json
import sqlite3

import pytest

from council import offers, quotes
from house import forgetting
from house.errors import AjarError
from house.verify import verify
from residents import consults, room
from residents.wake import wake
from tests.pages.houses import ask_to_quote, text_of
from tests.scripted import play, write
from tests.upkeep import stories
from tests.upkeep.stories import count, forget, found_in


async def column(db, sql):
    async with db.read() as tx:
        await verify(tx)
        return [row[0] for row in await tx.rows(sql)]


async def say(db, user, name, text):
    async with db.write() as tx:
        await room.hear(tx, room.Said(f"{user} {text}", f"discord:{user}", name, tx.now, text))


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
    await ask_to_quote(nova, {"Zqada is patient.": "yes"})
    assert "Zqada is patient." in await text_of(db, home)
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
