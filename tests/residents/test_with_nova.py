"""Sage and the council: letters, the wire, the journal channel and the loop watch."""

import pytest

from ajar.council.oversight import force
from ajar.house.audit.purposes import OnLetter
from ajar.residents import loop_watch, room
from simulation.scripted import play, write
from tests.council.story import (
    DOWN,
    KIM,
    asked,
    cycle,
    do,
    entries,
    her_seed,
    holding,
    rows,
    sounding,
    thought,
)
from tests.residents.living import posts, say, settled, woken
from tests.residents.mind import Mind, use

REFRAIN = "The door is a question that asks itself."


async def looping(nova):
    nova.executive.at("seed", "What is a door?")
    for opening in ("Well.", "Once more."):
        nova.executive.at("answer", f"{opening} {REFRAIN} It opens on the same room.")
        await cycle(nova)


async def test_a_looping_nova_gets_an_offer_that_quotes_her_and_keeps_her_seed(
    nova, sage, mind, db
):
    await looping(nova)
    mind.drafts.append('Here is one: "What would a door ask if nobody knocked?"')
    await woken(sage)
    assert await rows(db, "SELECT author, quote, question FROM offers") == [
        ("Sage", REFRAIN, "What would a door ask if nobody knocked?")
    ]
    await play(nova, "OPEN offers", "PASS")
    assert await her_seed(db) == "What is a door?"
    await play(nova, "TAKE offers")
    assert await her_seed(db) == "What would a door ask if nobody knocked?"


async def test_a_draft_with_an_invented_identifier_is_withheld_and_not_asked_for_again(
    nova, sage, mind, db
):
    await looping(nova)
    mind.drafts.append("What does the XR-7 door ask?")
    await woken(sage)
    await woken(sage, use("draft_offer", quote=REFRAIN, question="And door 451?"))
    assert "withheld" in str(mind.results[0]) and len(mind.spoken_to) == 1
    assert (len(await entries(db, "withheld")), await entries(db, "offer")) == (2, [])


@pytest.mark.parametrize("words", ["", "I would leave her be.", "I decline. Why would I?"])
async def test_no_offer_is_made_in_her_name_if_she_drafts_none(nova, sage, mind, db, words):
    await looping(nova)
    mind.drafts.append(words)
    await woken(sage)
    assert len(mind.spoken_to) == 1
    assert await entries(db, "offer") == await entries(db, "withheld") == []


async def test_cycles_that_differ_raise_no_loop_and_reading_them_is_logged(nova, sage, mind, db):
    for answer in ("Rain is a kind of patience.", "Maps leave out what matters."):
        nova.executive.at("answer", answer)
        await cycle(nova)
    await woken(sage, use("read_cycles"))
    assert mind.spoken_to == [] and "finished 2 cycles" in mind.opening
    assert "Rain is" in str(mind.results[0]) and "Maps leave" in str(mind.results[0])
    assert [(e["actor"], e["whose"]) for e in await entries(db, "plaza")] == [("Sage", "Nova")]


async def test_she_is_told_whose_words_a_cycle_holds_however_long_it_is(nova, sage, mind, db):
    nova.executive.at("answer", "As Nova, I go on. " * 300)
    await cycle(nova)
    await woken(sage, use("read_cycles"), "As Nova, I agree.")
    cycle_read, cut, whose = mind.results[0].blocks
    assert cycle_read.form == "quoted" and "No more fits" in cut.text
    assert whose.source == "template after_cycles" and "are Nova's" in whose.text
    assert await posts(db) == ["**Sage:** As Nova, I agree."]  # a slip of hers is not edited


async def test_a_local_model_is_asked_again_after_the_cycles(nova, home, db, mind):
    await cycle(nova)
    sage = settled(home, db, mind, model={"url": None, "path": "small.gguf"})
    await woken(sage, use("read_cycles"), "Sage.", said="Who are you?")
    *_, again, question = mind.results[0].blocks
    assert (again.text, again.form) == ("Who are you?", "quoted")
    assert question.source == "template after_tools"


def test_the_quote_is_verbatim_and_short_however_she_wrote():
    rambling = "and so the door " * 200
    quote = loop_watch.refrain(rambling, rambling)
    assert quote in rambling and 200 < len(quote) <= loop_watch.QUOTE_CHARACTERS


async def test_anothers_record_is_shut_without_a_declared_permission(home, db, nova):
    residents = {"sage": {"may_read": ["quill"]}, "quill": {"may_read": []}}
    sage, quill = (settled(home, db, Mind(), key, residents=residents) for key in residents)
    await looping(nova)
    peek = use("search_journal_of", resident="Sage", query="")
    ended = await woken(quill, [use("read_cycles"), peek, use("write_journal", text="Ink is low.")])
    assert [step.failed for step in ended.steps] == [True, True, False]
    await woken(sage, use("search_journal_of", resident="quill", query="ink"))
    assert "Ink is low." in str(sage.model.engine.results[0])
    assert [(e["actor"], e["whose"]) for e in await entries(db, "plaza")] == [("Sage", "Quill")]
    assert quill.model.engine.spoken_to == []


@pytest.mark.parametrize("may_read", [["council"], []])
async def test_she_is_pointed_to_cycles_that_are_new_and_that_she_may_read(
    home, db, nova, mind, may_read
):
    sage, pointed = settled(home, db, mind, may_read=may_read), []
    for cycles in (0, 1, 0):
        if cycles:
            await cycle(nova)
        await woken(sage)
        pointed.append("read_cycles" in mind.opening)
    assert pointed == [False, bool(may_read), False]


async def test_novas_reply_reaches_sage_once_and_no_members_mail_does(nova, sage, mind, db):
    await write(db, "Sage", "private-letter")  # a member who goes by her name
    await woken(sage, use("write_letter", text="sealed-from-sage"))
    nova.executive.at(
        "reply", lambda q: "for-sage" if q.subject == OnLetter(2) else "private-reply"
    )
    await play(nova, "PASS")
    assert [one.occasion.during for one in await holding(db, "sealed-from-sage")] == ["wake"]
    await play(nova, "OPEN mailbox", "PASS")
    await cycle(nova)
    await woken(sage, DOWN)
    await woken(sage)
    assert "Nova replies:\n> for-sage" in mind.opening

    searches = [use("search_journal", query="private"), use("read_file", path="../house.db")]
    (library := sage.home.folder / "library").mkdir(exist_ok=True)
    (library / "book.txt").write_text("A private word.")
    reads = [use("read_room"), use("read_cycles"), use("search_library", query="private")]
    reads += searches
    assert {name for name, _ in reads} | {"search_journal_of"} == {
        t.name for t in sage.tools if t.reads
    }
    for read in reads:
        await woken(sage, read)
    assert "for-sage" not in mind.opening
    assert not any("private-" in prompt for prompt in mind.prompts)


async def test_she_is_told_when_nova_sets_her_letter_down(nova, sage, mind):
    await woken(sage, use("post_on_plaza", to="nova", text="Are you there?"))
    nova.executive.at("reply", "")
    await play(nova, "OPEN mailbox", "SHELVE mailbox")
    await woken(sage)
    assert "Are you there?" in mind.opening and "without a reply" in mind.opening


async def test_a_letter_that_an_operator_withdrew_is_not_told_as_novas_choice(sage, mind, db):
    await woken(sage, use("write_letter", text="Are you there?"))
    await do(db, force.withdraw_mail, "resident:sage", KIM)
    await woken(sage)
    assert "An operator withdrew it" in mind.opening and "set it down" not in mind.opening


@pytest.mark.parametrize("reads_room", [False, True])
async def test_send_sage_is_answered_at_her_next_wake_and_returns_sealed(
    nova, sage, mind, db, reads_room
):
    nova.executive.at("transmission", "What do you see?")
    await play(nova, "SEND sage", "PASS")
    await say(db, "swifts")
    await woken(sage, *[use("read_room")] * reads_room, "I see weather.")
    assert "> What do you see?" in mind.opening
    assert "I see weather" not in (await thought(db, await play(nova, "PASS"))).text
    opened = await thought(db, await play(nova, "OPEN wire", "PASS"))
    assert [b.from_member for b in opened.blocks if b.text == "I see weather."] == [reads_room]
    assert await posts(db) == ["**Sage:** I see weather."]


async def test_her_silence_on_the_wire_is_told_as_silence_and_she_is_not_asked_twice(
    nova, sage, mind, db
):
    await play(nova, "SEND sage", "PASS")
    await woken(sage)
    await woken(sage)
    assert "wire" not in mind.opening
    assert await rows(db, "SELECT source, text FROM returns") == [
        ("house", "Sage was shown it, and gave no answer.")
    ]


async def test_the_journal_reaches_nova_when_she_opens_it_and_a_members_words_are_no_taste(
    nova, sage, db
):
    await woken(sage, use("write_journal", text="The plums are ripe."))
    assert "Sage: The plums are ripe." in (await thought(db, await play(nova, "PASS"))).text
    await say(db, "hello")
    await woken(sage, use("read_room"), use("write_journal", text="Ada-said-hello"))
    assert "Ada-said" not in (await thought(db, await play(nova, "PASS"))).text
    opened = await thought(db, await play(nova, "OPEN journal", "PASS"))
    assert [b.from_member for b in opened.blocks if b.path == "opened"] == [True, False]
    assert [(e["actor"], e["whose"]) for e in await entries(db, "plaza")] == [("Nova", "Sage")]
    assert {one.call.seat for one in await asked(db) if one.occasion.during == "wake"} == {"Sage"}


async def test_a_parse_failure_leaves_what_she_was_shown_waiting_and_sounds_an_alarm(
    nova, sage, mind, db
):
    nova.executive.at("transmission", "What do you see?")
    await play(nova, "SEND sage", "PASS")
    await say(db, "hello", to="sage")
    await woken(sage, use("read_room"), "[TOOL_CALLS]read_room[ARGS]{}")
    assert await rows(db, "SELECT text FROM returns") == []
    assert (await do(db, room.waiting_for, "sage"), await sounding(db)) == (1, ["unparsed:sage"])
    await woken(sage, "I see weather.")
    assert "> What do you see?" in mind.opening and "written 1 message" in mind.opening
    assert await rows(db, "SELECT text FROM returns") == [("I see weather.",)]
    assert await sounding(db) == []


async def test_a_ceiling_is_not_told_to_nova_as_silence(nova, sage, db):
    await play(nova, "SEND sage", "PASS")
    assert (await woken(sage, *[["Looking.", use("read_cycles")]] * 9)).ending == "ceiling"
    await woken(sage, "I see weather.")
    assert await rows(db, "SELECT text FROM returns") == [("I see weather.",)]
