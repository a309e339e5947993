"""The window's forms put on the record what the commands do."""

from ajar.council.oversight import force, quotes
from ajar.house.audit import record
from tests.pages.houses import ask_to_quote, live

LINE = "The tide goes out twice a day."


async def newest(db):
    async with db.read() as tx:
        return (await record.entries(tx, limit=1))[0]


async def test_a_pause_is_force_under_a_name_and_a_reason(window, db):
    refused = await window.post(act="pause", by=" ", why="The cat is on the keys.")
    assert refused.status_code == 400 and "Force needs the name" in refused.text
    assert "The cat is on the keys." in refused.text
    await window.post(act="pause", by="Kim", why="The cat is on the keys.")
    entry = await newest(db)
    assert (entry.kind, entry.actor, entry.body["why"]) == (
        "force",
        "Kim",
        "The cat is on the keys.",
    )
    assert "Paused by Kim" in await window.text("now")
    assert "The pause is over." in (await window.post(act="resume", by="Lee")).text
    assert "The pause is over." not in await window.text("actions")
    async with db.read() as tx:
        assert await force.paused_by(tx) is None


async def test_an_offer_that_invents_is_withheld_and_one_that_quotes_her_waits(window, nova, db):
    nova.executive.thinks(LINE)
    await live(nova, "PASS")
    answer = await window.post(act="offer", by="Kim", quote=LINE, question="Is it 42 times?")
    assert "her words do not hold 42" in answer.text and (await newest(db)).kind == "withheld"
    await window.post(act="offer", by="Kim", quote=LINE, question="Why twice?")
    entry = await newest(db)
    assert (entry.kind, entry.actor) == ("offer", "Kim")


async def test_a_consult_is_a_sealed_letter_and_her_answer_is_shown(window, nova):
    await window.post(act="consult", by="Kim", who="council", about="model", evidence="It is slow.")
    assert "Kim asked Nova about her model" in await window.text("actions")
    nova.executive.replies("Zqanswer.")
    await live(nova, "OPEN mailbox", "PASS")
    assert "Zqanswer." in await window.text("actions")


async def test_a_condition_is_decided_under_a_name(window, nova, db):
    await ask_to_quote(nova, {LINE: "conditional"})
    assert LINE in await window.text("actions")
    await window.post(act="publish", by="Kim", line="1")
    async with db.read() as tx:
        (line,) = await quotes.listed(tx)
    assert (line.public, line.decided_by) == (True, "Kim")
    assert LINE not in await window.text("actions")
