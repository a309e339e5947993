"""A stop at any await rolls the transaction in hand back, so each commit is a place to stop at.

The story is played once. At each commit the database is copied, and each copy is then started.
"""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

from ajar.council.oversight import quotes
from ajar.council.rhythm import end_the_unended
from ajar.council.turn.steering import steering_turn
from ajar.engines.engine import Answer
from ajar.house.audit.verify import verify
from ajar.house.database import Database
from ajar.mailbox.letter import Address
from simulation.scripted import play, write
from tests.council.story import (
    SAID,
    Actor,
    asked,
    cast,
    cycle,
    do,
    entries,
    has_said,
    her_seed,
    letters,
    offer,
    rows,
    verdicts,
)


async def restarts(her, home, story):
    """The database as the next start leaves it, for a stop at each point of the story."""
    copies, write_for_real = [], her.db.write

    @asynccontextmanager
    async def write_then_copy(**how):
        async with write_for_real(**how) as tx:
            yield tx
        copies.append(home.folder / f"stop-{len(copies)}.db")
        with (
            closing(sqlite3.connect(home.database_file)) as source,
            closing(sqlite3.connect(copies[-1])) as copy,
        ):
            source.backup(copy)

    her.db.write = write_then_copy
    await story
    for file in copies:
        async with Database.open(file, her.db.clock, hers=True) as db:
            started = cast(db, home, Actor(), her.channels[-1])
            await end_the_unended(started)
            await end_the_unended(started)
            assert started.executive.prompts == []
            for kind in ("turn", "cycle"):
                begun = [number for (number,) in await rows(db, f"SELECT id FROM {kind}s")]
                assert [entry[kind] for entry in await entries(db, kind)] == begun
            assert await rows(db, "SELECT id FROM calls WHERE outcome IS NULL") == []
            await do(db, verify)
            yield db


async def spoke(db, purpose):
    """How many answers of this purpose had been stored before the stop."""
    sql = f"SELECT count(*) FROM calls WHERE purpose = '{purpose}' AND words IS NOT NULL"
    return (await rows(db, sql))[0][0]


async def test_a_stored_reply_is_posted_once_and_no_other_letter_is_lost(her, actor, home, db):
    actor.at("reply", "Dear you.")
    await write(db, "Ada", "Hello.", address=Address("discord", "@7"))
    await write(db, "Ben", "Word after word. " * 900, address=Address("discord", "@8"))
    await play(her, "OPEN mailbox")
    seen = set()
    async for after in restarts(her, home, play(her, "MUTE weather")):
        replies, moved = await spoke(after, "reply"), await spoke(after, "dial") - 1
        seen.add((replies, moved))
        waiting = [("waiting", None)] * (2 - replies)
        assert await letters(after) == [("answered", "Dear you.")] * replies + waiting
        assert len(await rows(after, "SELECT * FROM posts")) == replies
        assert await rows(after, "SELECT * FROM mutes") == [("weather",)] * moved
        # A stop is the house's doing, at whatever point it comes.
        assert {verdict for _, verdict in await verdicts(after)} == (set() if moved else {"broken"})
    assert seen == {(0, 0), (1, 0), (2, 0), (2, 1)}


async def test_a_stored_transmission_is_sent_once(her, home):
    await play(her, "SEND council")
    seen = set()
    async for after in restarts(her, home, play(her, "PASS")):
        seen.add(written := await spoke(after, "transmission"))
        assert len(await entries(after, "wire")) == written
    assert seen == {0, 1}


async def test_an_offer_is_taken_only_if_her_move_was_stored(her, home, db):
    await has_said(her)
    await offer(db, "Is it rare?")
    await play(her, "OPEN offers")
    first, seen = await her_seed(db), set()
    async for after in restarts(her, home, play(her, "TAKE offers")):
        seen.add(taken := await spoke(after, "dial") - 1)
        assert await her_seed(after) == ("Is it rare?" if taken else first)
        assert len(await rows(after, "SELECT * FROM seeds")) == 1 + taken
    assert seen == {0, 1}


async def test_a_grave_move_that_she_never_confirmed_is_not_carried_out(her, actor, home, db):
    async def likeliest(prompt, options, field):
        choice = next(
            word for word in ("the channel is", "offers", "take", "yes") if word in options
        )
        return Answer(choice, {}, 1, 1, choice=choice, odds={choice: 1.0})

    await has_said(her)
    await offer(db, "Is it rare?")
    await play(her, "OPEN offers")
    actor.weighs, actor.choose = True, likeliest
    seen = set()
    async for after in restarts(her, home, steering_turn(her)):
        seen.add((await spoke(after, "dial") - 1, await her_seed(after) == "Is it rare?"))
    assert seen == {(0, False), (1, False), (2, True)}


async def test_a_stop_never_becomes_her_consent(her, actor, home, db):
    await has_said(her)
    await do(db, quotes.request, her.settings, [SAID], "Kim")
    await play(her, "OPEN mailbox")
    actor.at("quote", "Yes.")
    actor.will("yes")
    seen = set()
    async for after in restarts(her, home, play(her, "PASS")):
        (quote,) = await do(after, quotes.listed)
        seen.add((await spoke(after, "quote 1"), await spoke(after, "consent 1"), quote.answer))
    assert seen == {(0, 0, None), (1, 0, "unclear"), (1, 1, "yes")}


async def test_a_cycle_ends_once_and_plants_only_a_seed_that_she_wrote(her, actor, home, db):
    actor.at("seed", "What next?")
    await play(her, "SEND council", "PASS")
    first, seen = await her_seed(db), set()
    async for after in restarts(her, home, cycle(her)):
        woven, written = await spoke(after, "weave"), await spoke(after, "seed")
        seen.add((woven, written))
        assert await her_seed(after) == ("What next?" if written else first)
        assert len(await rows(after, "SELECT * FROM returns")) == woven
    assert seen == {(0, 0), (1, 0), (1, 1)}


async def test_the_prompt_is_committed_first_and_no_lock_is_held_while_she_thinks(her, actor, db):
    thinking = asyncio.Event()

    async def for_ever(_):
        thinking.set()
        await asyncio.Future()

    actor.at("thought", for_ever)
    turn = asyncio.create_task(steering_turn(her))
    await thinking.wait()
    assert len(await asked(db, "thought")) == 1
    await write(db, "Ada", "Hello.")
    turn.cancel()
    await asyncio.wait([turn])
    await end_the_unended(her)
    assert await verdicts(db) == [("turn", "broken")]
