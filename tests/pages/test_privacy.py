"""No letter, no sender and no unconsented word of hers: markers are planted, then looked for."""

import itertools
import re

import pytest

from ajar.council import offers
from ajar.council.oversight import force, quotes
from ajar.house.audit import alarms
from ajar.house.audit.outcomes import Fault
from ajar.house.errors import AjarError
from ajar.residents import room
from simulation.scripted import make_nova, write
from simulation.stories import count, forget, found_in, reply
from tests.pages.houses import (
    Feed,
    Read,
    account_of,
    ask_to_quote,
    cycle,
    live,
    overrule,
    pages_of,
    start,
    text_of,
)

HOSTILE = """</title></style></svg><script>alert(1)</script><img src=//example.org onerror="x">"""


async def test_no_marker_reaches_a_page(her_db, db, home, script):
    counter = itertools.count()
    script.says(lambda _: f"I keep thinking of zqspeech{next(counter)} tonight.")
    script.replies("zqreply")
    nova = make_nova(her_db, home, script, Feed(text="zqitem"))
    await start(nova, home)
    await write(db, "zqsender", "zqopened")
    await live(nova, "OPEN headlines", "OPEN mailbox", "SEND council", "PASS")
    await cycle(nova)
    await write(db, "zqwaiter", "zqsealed")
    await write(db, "zqblocked", "zqwithdrawn")
    async with db.write() as tx:
        await offers.draft(tx, "Sage", "I keep thinking of", "What is zqoffer?")
        await offers.draft(tx, "Sage", "words she never said", "What is zqwithheld?")
        await alarms.sound(tx, "zqcause", "zqalarm")
        await force.withdraw_mail(tx, "terminal:zqblocked", force.Signature("Grace", "Abuse."))
    await overrule(db, seed="zqforced")
    await live(nova, "OPEN offers", "TAKE offers", Fault("zqfault"), "zqunparsed")
    script.thinks("I refuse zqrefusal.")
    await live(nova, "PASS")
    script.says("Only if zqcondition.", when="may be published")
    await ask_to_quote(nova, {"zqno": "no", "zqunclear": "unclear", "zqmaybe": "conditional"})

    stored = b"".join(file.read_bytes() for file in home.folder.glob("house.db*")).decode("latin-1")
    planted = (
        "speech reply item sender opened waiter sealed blocked offer withheld cause alarm forced "
        "fault unparsed refusal condition no unclear maybe"
    )
    assert [marker for marker in planted.split() if f"zq{marker}" not in stored] == []
    # Not even in what the templates are given.
    for page in [*(await pages_of(db, home)).values(), repr(await account_of(db, home))]:
        assert re.findall(r"\bzq[a-z]+", page) == []
        assert nova.settings.council.first_seed not in page


async def test_a_line_is_printed_only_on_her_yes_and_a_conditional_one_on_a_decision(
    nova, db, home
):
    long = "A door is " + "a question, and " * 29 + "no more."
    await ask_to_quote(nova, {"Tides are slow.": "yes", long: "conditional", "Not this.": "no"})
    text = await text_of(db, home)
    assert "Tides are slow. She said yes in turn 5." in text
    assert "a question, and" not in text
    assert "1 line refused; 1 line allowed on a condition that no operator has accepted." in text

    async with db.write() as tx:
        await quotes.decide(tx, 2, "Lin", publish=True)
    decided = f"{long} She said yes in turn 5, on a condition. Lin decided that it is met."
    assert decided in await text_of(db, home)

    async with db.write() as tx:
        await quotes.decide(tx, 2, "Lin", publish=False)
    text = await text_of(db, home)
    assert "a question, and" not in text
    assert "Not this." not in text


async def test_a_request_that_she_never_opened_publishes_nothing(nova, db, home, script):
    script.thinks("Tides are slow.")
    await live(nova, "PASS")
    async with db.write() as tx:
        await quotes.request(tx, nova.settings, ["Tides are slow."], "Grace")
    await live(nova, "PASS")
    text = await text_of(db, home)
    assert "Tides" not in text
    assert "1 line unopened or unanswered" in text


async def test_no_word_of_a_reason_is_published_since_any_could_be_a_nickname(db, home):
    await overrule(db, by="Grace", why="zqmoose asked for it")
    assert "Grace replaced her seed" in await text_of(db, home)
    assert "zqmoose" not in repr([await pages_of(db, home), await account_of(db, home)])


async def test_a_forgotten_members_name_leaves_a_reason_though_it_is_a_word(nova, db, home):
    nova.executive.thinks("Will it rain?")
    await live(nova, "PASS")
    await write(db, "Will", "Hello.")
    await overrule(db, why="It is Will again.")
    await forget(home, db, "terminal:Will")
    assert await count(db, "record_bodies WHERE body LIKE '%It is [erased] again.%'")


@pytest.mark.parametrize("letter", ["The zqheron stands in my pond today.", "Zqheron, begone!"])
@pytest.mark.parametrize("state", ["waiting", "withdrawn", "answered"])
async def test_a_letter_and_its_sender_leave_a_reason_and_what_she_made_of_it(
    nova, db, home, script, letter, state
):
    await write(db, "Zqada", letter)
    why = f"Zqada wrote “{letter}” a hundred times."
    if state == "answered":
        await live(nova, "OPEN mailbox", "PASS")
    if state == "withdrawn":
        async with db.write() as tx:
            await force.withdraw_mail(tx, "terminal:Zqada", force.Signature("Grace", why))
    else:
        await overrule(db, why=why)
    await live(nova, "OPEN house")
    script.thinks(f"So Zqada said: {letter}")
    await live(nova, "PASS")
    assert await count(db, "texts WHERE text LIKE '%Zqada%zqheron%'") >= 2
    assert await count(db, f"letters WHERE state = '{state}'") == 1
    await forget(home, db, "terminal:Zqada")
    assert found_in(home, "zqada", "zqheron") == []
    assert await count(db, "record_bodies WHERE body LIKE '%[erased] wrote%a hundred times.%'")


async def test_nobody_can_erase_a_reason_by_repeating_it(db, home, clock):
    await overrule(db, why="She was going in circles.")
    clock.advance(60)
    await write(db, "Zqada", "She was going in circles.")
    await forget(home, db, "terminal:Zqada")
    assert await count(db, "record_bodies WHERE body LIKE '%She was going in circles.%'")


async def test_a_line_that_she_agreed_to_comes_off_once_it_names_a_member(nova, db, home):
    await ask_to_quote(nova, {"Zqada is kind.": "yes"})
    await write(db, "Zqada", "Hello.")
    text = await text_of(db, home)
    assert "Zqada" not in text and "1 line with a member’s name or words" in text


async def test_whoever_spoke_in_the_room_or_on_the_wire_is_in_no_line(nova, db, home, script):
    script.thinks("Zqroom and Zqwire are kind.")
    await live(nova, "SEND room", "PASS")
    async with db.write() as tx:
        await room.hear(tx, room.Said("1", "discord:7", "Zqroom", tx.now, "Hello."))
    await reply(db, 8, "Zqwire", "Hello.")
    for line in ("Zqroom and", "Zqwire are kind."):
        with pytest.raises(AjarError, match="names someone"):
            async with db.write() as tx:
                await quotes.request(tx, nova.settings, [line], "Grace")


async def test_markup_in_a_name_or_a_line_stays_text(nova, db, home):
    await ask_to_quote(nova, {f"{HOSTILE} {{{{ 7*7 }}}}": "yes"})
    await overrule(db, by="<script>alert(2)</script>&amp;\u202e")
    read = Read((await pages_of(db, home))["index.html"])
    assert f"{HOSTILE} {{{{ 7*7 }}}}" in read.text
    assert "<script>alert(2)</script>&amp;\\u202e replaced her seed" in read.text
    assert not {"script", "img"} & {tag for tag, _ in read.tags}
    assert not [name for _, attributes in read.tags for name in attributes if name[:2] == "on"]
