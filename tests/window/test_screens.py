"""What each screen shows of a house that has lived through the real turns."""

import shutil
from pathlib import Path

import pytest

from ajar.council.turn.steering import steering_turn
from ajar.house.audit import record, spend
from ajar.house.audit.outcomes import Fault
from ajar.mailbox import shelf
from ajar.senses import kept
from ajar.senses.powerline.channel import Taken
from ajar.window.screens import search, story
from benchmarks.old_house import Instant
from simulation import stories
from simulation.scripted import make_nova, write
from tests.pages.houses import Feed, cycle, live, overrule
from tests.window.visiting import ROUGH, live_roughly, window_on

DAY = 86_400


async def test_every_page_of_an_empty_house_opens(window):
    pages = await window.everything("search?q=tide", "trace?phrase=tide")
    assert "She has not taken one yet" in pages["now"].text
    assert {"story", "diary", "mail", "why", "health", "actions"} < pages.keys()


async def test_what_anyone_wrote_stays_text_and_looking_changes_nothing(window, nova, home, db):
    await live_roughly(nova, home)
    async with db.read() as tx:
        before = await record.head(tx)
    pages = await window.everything("search?q=alert", "trace?phrase=onerror")
    for address in ("now", "story", "mail", "why?wake=1", "council?cycle=1", "search?q=alert"):
        assert "<img src=/pixel onerror=" in pages[address].text
    for page in pages.values():
        loaded = [attrs.get("src") for tag, attrs in page.tags if tag in ("img", "script")]
        assert loaded == ["window.js"] and "\u202e" not in page.text
    async with db.read() as tx:
        assert await record.head(tx) == before


@pytest.mark.parametrize("reply", [None, Fault("HTTP 500"), ""])
async def test_the_text_of_a_letter_that_waits_is_on_no_page(window, nova, db, reply):
    await write(db, "Ada", "The zqquinces are ripe.")
    nova.executive.replies(reply)
    await live(nova, "PASS" if reply is None else "OPEN mailbox", "PASS")
    await cycle(nova)
    pages = await window.everything("search?q=ripe", "trace?phrase=are+ripe")
    assert "Ada" in pages["mail"].text
    assert [address for address, page in pages.items() if "zqquinces" in page.text] == []


async def test_a_letter_shows_its_wait_and_leads_to_the_turn_that_read_it(window, nova, db):
    await write(db, "Ada", "The zqquinces are ripe.")
    nova.executive.replies("Zqreply.")
    await live(nova, "OPEN mailbox", "PASS", seconds=5400)
    mail = await window.read("mail")
    assert "answered after 3 hours Turn 2" in mail.text and "Zqreply." in mail.text
    assert "zqquinces" not in mail.text and ("a", {"href": "why?letter=1"}) in mail.tags
    why = await window.read("why?letter=1")
    assert "> The zqquinces are ripe." in why.text and "Raw output Zqreply." in why.text
    assert ("div", {"class": "block own by-letter"}) in why.tags
    assert "First it came from Ada (letter 1)" in await window.text("trace?phrase=zqquinces")
    assert "Nothing holds those words" in await window.text("search?q=zqquinces")


async def test_now_shows_her_guide_as_she_saw_it_and_the_dials_odds(window, her_db, home):
    nova = make_nova(
        her_db, home, Instant(lambda _: "I want the news."), Feed(text="Tides (low): out.")
    )
    nova.executive.move = "OPEN headlines"
    await steering_turn(nova)
    now = await window.read("now")
    assert "headlines “Tides (low): out.”" in now.text and "mailbox empty." in now.text
    assert "Which move? OPEN headlines 81%" in now.text
    assert now.tags.count(("div", {"class": "lit"})) == 1


async def test_a_silence_shows_its_second_look(window, nova):
    await live(nova, Fault("HTTP 500"))
    text = await window.text("why")
    assert "Second look at the turn: broken The pipe was not open." in text and "HTTP 500" in text
    assert "Alarm" in await window.text("now")


async def test_a_day_holds_its_own_cycles_and_what_she_opened(window, her_db, home, script):
    nova = make_nova(her_db, home, script, Feed())
    script.says("Zqfirst.", when="You are the executive")
    script.says(Fault("HTTP 500"), when="You are the poet")
    await live(nova, "OPEN headlines", "OPEN headlines", "PASS")
    await cycle(nova)
    await live(nova, "PASS", seconds=DAY)
    await overrule(her_db, "Zqforced?")
    script.says("Zqsecond.", when="You are the executive")
    await cycle(nova)

    first, newest = await window.text("story?day=2026-01-01"), await window.text("story")
    assert "3 turns, in which she opened headlines ×2" in first
    assert "Zqfirst." in first and "Zqsecond." not in first
    assert "Forced by an operator Zqforced? Zqsecond." in newest
    assert "The tide is out." in await window.text("turns?first=2&last=2")
    council = await window.text("council?cycle=1")
    assert "Absent: no answer came. Jester" in council and "HTTP 500" not in council


async def test_a_crowded_day_goes_on_over_pages_and_loses_nothing(window, nova, monkeypatch):
    monkeypatch.setattr(story, "_EVENTS", dict.fromkeys(story._EVENTS, 2))
    await live(nova, *["PASS"] * 5)
    runs = sorted(address for address in await window.everything() if "turns?" in address)
    assert runs == ["turns?first=1&last=2", "turns?first=3&last=4", "turns?first=5&last=5"]


async def test_search_takes_any_script_and_any_punctuation_and_reaches_back(
    window, nova, monkeypatch
):
    for thought in ("The tide turns.", "今日は雨が降る。", "A tide, again.", "One more TIDE."):
        nova.executive.thinks(thought)
        await live(nova, "PASS")
    assert "今日は雨が降る" in await window.text("search?q=雨")
    assert "The tide turns" not in await window.text('search?q="turns tide"')
    assert "The tide turns" in await window.text("search?q=turns+tide")
    for odd in ('"', "tide AND (", "*", "%00", "NEAR(a b)", '" "'):
        await window.read(f"search?q={odd}")
    monkeypatch.setattr(search, "HITS", 2)
    pages = await window.everything("search?q=tide")
    newest, older = (page.text for address, page in pages.items() if "search?" in address)
    assert newest.index("One more") < newest.index("again") and "The tide turns" in older


async def test_health_plots_what_happened(window, nova, db, clock):
    hum = {"nominal_hz": 50, "frequency_hz": 49.987, "uncertainty_hz": 0.001, "snr_db": 40}
    reading = {"seconds": 4, "hum": hum | {"reference_order": 1, "harmonics": []}}
    speak = nova.executive.speak

    async def slowly(*arguments):
        clock.advance(20)
        return await speak(*arguments)

    nova.executive.speak = slowly
    await live(nova, "PASS", "PASS")
    async with db.write() as tx:
        await spend.add(tx, tx.now - DAY, "claude", 1.25)
        await spend.add(tx, tx.now - 20 * DAY, "claude", 2)
        await kept.heard(tx, "powerline", "radio")
        await kept.add(tx, "radio", Taken(reading=reading, at=tx.now).model_dump_json(), 12)
    text = await window.text("health")
    for shown in ("20 seconds on average, over 2 turns", "for her to open 2", "$1.25", "49.987 Hz"):
        assert shown in text
    assert "$3.25" in await window.text("health?days=30")


async def test_the_doctors_checks_run_when_asked(window):
    assert "A canary letter reached the envelope" in (await window.post("health")).text


@pytest.mark.parametrize(
    ("address", "status", "told"),
    [
        ("why?turn=9", 404, "There is no turn 9 on the record."),
        ("why?cycle=x", 400, "The cycle must be a whole number"),
        ("why?letter=" + "9" * 30, 400, "at most 18 digits"),
        ("story?day=yesterday", 400, "Give a day such as"),
        ("story?day=0001-01-01", 200, "Nothing happened on this day."),
        ("council?cycle=3", 404, "No seat has spoken in a cycle 3."),
        ("mail?state=lost", 400, "one of: waiting"),
        ("health?days=2", 400, "1, 7 or 30"),
        ("search?q=" + "a" * 501, 400, "at most 500"),
        ("now?seat=" + ROUGH, 200, "Her words appear here"),
        ("attic", 404, "no such page"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_wrong_address_is_explained(window, address, status, told):
    assert told in await window.text(address, status)


async def test_the_first_of_two_quick_messages_leads_to_the_call_that_read_both(window, nova, db):
    first, _ = await write(db, "Ada", "Zqfirst."), await write(db, "Ada", "Zqsecond.")
    async with db.write() as tx:
        await tx.run("UPDATE letters SET burst = ?", first)
    await live(nova, "OPEN mailbox", "PASS")
    async with db.read() as tx:
        assert (await shelf.find(tx, first)).answered_with
    assert "> Zqfirst." in await window.text(f"why?letter={first}")


async def test_nothing_of_a_forgotten_person_is_left_on_any_page(window, nova, home, db):
    await write(db, "Zqada", "My zqquinces are ripe.", open=True)
    nova.executive.replies("Dear Zqada, zqquinces!")
    await live(nova, "OPEN mailbox", "PASS")
    await cycle(nova)
    assert "zqquinces" in await window.text("why?letter=1")
    await stories.forget(home, db, "terminal:Zqada")
    pages = await window.everything("search?q=ripe", "trace?phrase=ripe")
    assert [address for address, page in pages.items() if "zq" in page.text.lower()] == []


async def test_every_page_of_a_house_from_the_last_release_opens(home):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "format-8.zip", home.folder)
    async with window_on(home) as window:
        pages = await window.everything()
    assert {"why?letter=1", "why?cycle=1", "why?wake=1"} < pages.keys()
