"""`history` gives her what bears on her wish, from her whole past."""

import zipfile
from pathlib import Path

from ajar.council.channels import history
from ajar.features import memory
from ajar.house.database import Database
from simulation.scripted import play, write
from simulation.stories import count, forget, found_in
from tests.council.mail.test_recall import index_all
from tests.council.story import cycle, has_said, thought

MOTHS = [
    "Moths steer by the moon, so a lamp misleads them. " + "It is an old puzzle. " * 20,
    "A moth has feathered feelers, and smells from far away. " + "I like that. " * 35,
    "Would moths miss our lamps if we went dark? " + "Perhaps not at all. " * 22,
]


async def asks(her, wish, move="OPEN history"):
    """What the next turn delivers."""
    her.executive.at("thought", wish)
    await play(her, move)
    her.executive.parts.pop(0)
    turn = await play(her, "PASS")
    return [
        f"{b.lead} {b.text}" for b in (await thought(her.db, turn)).blocks if b.path == "opened"
    ]


async def test_an_old_thought_and_an_old_cycle_come_back_dated(her, actor, clock):
    await has_said(her, "Glaciers are rivers that take their time.")
    actor.at("answer", "Tides are the sea leaning after the moon.")
    await cycle(her)
    actor.parts.pop(0)
    clock.advance(40 * 24 * 3600)
    await cycle(her)
    await play(her, *["PASS"] * 6)
    first, *_ = await asks(her, "What did I once make of a glacier?")
    assert first == "On 1 January 2026 you thought: Glaciers are rivers that take their time."
    first, *_ = await asks(her, "I want my old conclusion about the tides.")
    assert "In cycle 1 (1 January 2026)" in first and "the sea leaning" in first


async def test_skip_goes_on_with_the_same_wish_and_nothing_comes_twice(her, actor):
    for words in (*MOTHS, MOTHS[0] + "Yes."):
        await has_said(her, words)
    await play(her, *["PASS"] * 6)
    actor.at("thought", "Next, please.")
    actor.at("thought", "Let me look up my notes on moths.")
    await play(her, "OPEN history")
    actor.parts.pop(0)
    opened, skipped = [
        (await thought(her.db, await play(her, move))).by("opened")
        for move in ("SKIP history", "PASS")
    ]
    assert (len(opened), len(skipped)) == (2, 1)
    assert sorted(text[:40] for text in opened + skipped) == sorted(text[:40] for text in MOTHS)


async def test_no_letter_or_reply_comes_through_it(her, actor, db):
    actor.at("reply", "Your zqwalrus sounds splendid.")
    await write(db, "Ada", "I have a zqwalrus.")
    await play(her, "OPEN mailbox", *["PASS"] * 4)
    await index_all(db)
    delivered = await asks(her, "Was there ever a zqwalrus?")
    assert delivered and "zqwalrus" not in "".join(delivered)


async def test_a_turn_that_did_not_ask_for_it_searches_nothing(her, monkeypatch):
    searches = []

    async def search(*given):
        searches.append(given)
        return []

    monkeypatch.setattr(history, "search", search)
    await play(her, *["PASS"] * 4, "MUTE history", "OPEN history")
    assert not searches
    await play(her, "PASS", "PASS")
    assert len(searches) == 1


async def test_a_forgotten_name_leaves_the_index_and_the_thought_is_still_found(home, her, db):
    await write(db, "Zqadas", "Hello.")
    await has_said(her, "I wonder whether Zqadas likes glaciers.")
    await play(her, *["PASS"] * 6)
    await index_all(db)
    await forget(home, db, "terminal:Zqadas")
    assert not found_in(home, "zqada")
    assert "[erased] likes glaciers" in (await asks(her, "Tell me about a glacier."))[0]


async def test_a_house_from_before_the_indexes_is_indexed_in_the_background(home):
    with zipfile.ZipFile(Path(__file__).parents[2] / "fixtures" / "format-8.zip") as archive:
        archive.extractall(home.folder)
    async with Database.open(home.database_file) as db:
        holding = [f"{x.name}_index WHERE words LIKE '%kettle%'" for x in memory.indexes()]
        assert not any([await count(db, rows) for rows in holding])
        await index_all(db)
        assert all([await count(db, rows) for rows in holding])
