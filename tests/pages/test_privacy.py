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
from simulation.stories import forget, reply
from tests.house.command import ajar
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


@pytest.mark.parametrize(
    ("why", "printed"),
    [
        ("MALLORY’s spam.", "[left out]’s spam."),
        ("Malloryish spam.", "Malloryish spam."),
        ("是小明要求的", "是[left out]要求的"),
        ("For <@80351110224678912>.", "For [left out]."),
        ("Grace was asked.", "Grace was asked."),
        ("She kept saying: the River is a clock, with no hands!", "She kept saying: [left out]!"),
        ("He wrote “my mother is ill and I am far” twice.", "He wrote “[left out]” twice."),
        ("The river is a theme.", "The river is a theme."),
    ],
)
async def test_a_reason_loses_senders_and_quotations_and_nothing_else(nova, db, home, why, printed):
    await write(db, "Mallory", "Dear Nova, my mother is ill and I am far away.")
    await write(db, "小明", "你好")
    await write(db, "Grace", "Hello.")
    nova.executive.thinks("Perhaps the river is a clock with no hands.")
    await live(nova, "OPEN mailbox", "PASS")
    await overrule(db, why=why)
    assert f"the question that she thinks about. {printed} " in await text_of(db, home)


async def test_a_sender_who_is_forgotten_does_not_surface_in_a_reason(db, home):
    await write(db, "Mallory", "Hello.")
    await overrule(db, why="It is about MALLORY, or mallory, or Mallory.")
    assert (await ajar("forget", "Mallory", "--yes")).returncode == 0
    text = await text_of(db, home)
    assert "It is about" in text
    assert "mallory" not in text.lower()
    assert "It verified." in text


@pytest.mark.parametrize(
    ("why", "printed"),
    [
        ("It is WILL again.", "It is [erased] again."),
        ("He wrote “my mother is ill and I am far” twice.", "He wrote “[erased]” twice."),
        ("She told him that nobody is far from home.", "She told him [erased]."),
        ("She asks: will it rain on the roof tonight?", "She asks: [erased] [left out]?"),
    ],
)
async def test_what_a_reason_left_out_stays_out_once_its_sender_is_forgotten(
    nova, db, home, script, why, printed
):
    script.thinks("Will it rain on the roof tonight?")
    await live(nova, "PASS")
    await write(db, "Will", "Dear Nova, my mother is ill and I am far away.")
    script.replies("Know that nobody is far from home.")
    await live(nova, "OPEN mailbox", "PASS")
    await overrule(db, why=why)
    await forget(home, db, "terminal:Will")
    text = await text_of(db, home)
    assert f"thinks about. {printed} " in text and "It verified." in text


async def test_whoever_spoke_in_the_room_or_on_the_wire_is_in_no_reason_and_no_line(
    nova, db, home, script
):
    script.thinks("Zqroom and Zqwire are kind.")
    await live(nova, "SEND room", "PASS")
    async with db.write() as tx:
        await room.hear(tx, room.Said("1", "discord:7", "Zqroom", tx.now, "Hello."))
    await reply(db, 8, "Zqwire", "Hello.")
    await overrule(db, why="For Zqroom, and Zqwire.")
    assert "For [left out], and [left out]." in await text_of(db, home)
    for line in ("Zqroom and", "Zqwire are kind."):
        with pytest.raises(AjarError, match="names someone"):
            async with db.write() as tx:
                await quotes.request(tx, nova.settings, [line], "Grace")


async def test_a_reason_that_she_repeats_is_still_the_operators(nova, db, home, script):
    why = "The question had gone stale for a whole week."
    await overrule(db, why=why)
    await live(nova, "OPEN house")
    script.thinks(why)
    await live(nova, "PASS")
    assert why in await text_of(db, home)


async def test_markup_in_a_name_a_reason_or_a_line_stays_text(nova, db, home):
    await ask_to_quote(nova, {f"{HOSTILE} {{{{ 7*7 }}}}": "yes"})
    await overrule(db, by="<script>alert(2)</script>", why="<b onclick='x'>&amp;\u202e\x1b</b>")
    read = Read((await pages_of(db, home))["index.html"])
    assert f"{HOSTILE} {{{{ 7*7 }}}}" in read.text
    assert "<script>alert(2)</script> replaced her seed" in read.text
    assert "<b onclick='x'>&amp;\\u202e\\x1b</b>" in read.text
    assert not {"script", "img"} & {tag for tag, _ in read.tags}
    assert not [name for _, attributes in read.tags for name in attributes if name[:2] == "on"]
