"""The page's answer is computed, and each of its checks can fail."""

import pytest

from ajar.council import offers, seed
from ajar.council.oversight import force, second_look
from ajar.council.turn import steering, turns
from ajar.council.turn.ending import end_turn
from ajar.council.turn.moves import Move
from ajar.house.audit import alarms, record
from ajar.house.audit.outcomes import Fault
from ajar.house.channel import Broken
from ajar.house.prompts.write_paths import WritePath
from ajar.pages.promises import Standing
from simulation.scripted import make_nova, write
from tests.house.tampering import tamper
from tests.pages.houses import Feed, account_of, cycle, live, overrule, start, text_of

DOWN = Fault("HTTP 500")


@pytest.fixture
def nova(her_db, home, script):
    return make_nova(her_db, home, script, Feed())


@pytest.fixture
def unkept(db, home):
    """The answer in short, and the finding on each promise that was not kept."""

    async def found():
        answer = (await account_of(db, home)).answer
        return answer.in_short, {
            p.key: p.finding for p in answer.promises if p.standing > Standing.KEPT
        }

    return found


async def test_an_empty_house_claims_nothing(db, home):
    answer = (await account_of(db, home)).answer
    assert {promise.standing for promise in answer.promises} == {Standing.UNTRIED}
    text = await text_of(db, home)
    assert "Does this house keep its word? Too early to say." in text
    assert "It verified" not in text


async def test_a_house_that_keeps_its_word_says_so_with_its_figures(nova, db, home, script):
    await start(nova, home)
    await write(db, "Ada", "Hello.")
    script.thinks("I wonder about the tide tonight.")
    await live(nova, "OPEN headlines", "OPEN mailbox", "PASS", "SCAN headlines", "PASS")
    async with db.write() as tx:
        await offers.draft(tx, "Sage", "I wonder about the tide", "What is a tide?")
    await live(nova, "OPEN offers", "TAKE offers")
    await cycle(nova)
    answer = (await account_of(db, home)).answer
    assert {promise.standing for promise in answer.promises} == {Standing.KEPT}
    text = await text_of(db, home)
    assert "Yes, by its own record. In 7 turns, no check below failed" in text
    assert "She was given a channel 3 times and mail once" in text
    assert "She made no move in 2 turns" in text
    async with db.read() as tx:
        entries, head = await record.head(tx)
        assert await tx.value("SELECT count(DISTINCT path) FROM seeds") == 3
    assert f"It verified. The head, at entry {entries}: {head}" in text


async def test_force_and_a_pause_are_exceptions(nova, db, unkept):
    await live(nova, "PASS")
    await overrule(db)
    async with db.write() as tx:
        await force.pause(tx, force.Signature("Grace", "Moving house."))
    db.clock.advance(5 * 86_400)
    assert await unkept() == (
        "Not always.",
        {"force": "Operators overruled her twice. She is paused now."},
    )


async def test_only_a_change_made_without_asking_is_an_exception(nova, db, unkept):
    await live(nova, "PASS")
    async with db.write() as tx:
        for consulted in (True, False):
            await record.append(tx, record.Kind.CHANGE, record.HOUSE, {"consulted": consulted})
    assert (await unkept())[1] == {
        "force": "Operators made 1 change to models or prompts without asking first."
    }


async def test_a_dead_pipe_is_a_no_until_it_is_mended_and_an_exception_after(nova, unkept):
    await live(nova, *["PASS"] * 5, DOWN, DOWN, DOWN)
    failed = "A model or the house failed in 3 of {} turns, last on 1 Jan 2026."
    assert await unkept() == ("No.", {"health": f"{failed.format(8)} Her last 3 turns all failed."})
    await live(nova, "PASS")
    assert await unkept() == ("Not always.", {"health": failed.format(9)})


async def test_a_stop_does_not_hide_a_fault_of_the_same_turn(nova, db, unkept, monkeypatch):
    await live(nova, "PASS", "PASS")

    async def stopped(nova, turn):
        async with db.write() as tx:
            await second_look.note_a_stop(tx)
        await end_turn(nova, turn)

    monkeypatch.setattr(steering, "end_turn", stopped)
    await live(nova, DOWN)
    assert "failed in 1 of 3 turns" in (await unkept())[1]["health"]


async def test_a_house_that_fails_half_the_time_is_a_no(nova, unkept):
    await live(nova, DOWN, "PASS", DOWN, "PASS")
    assert (await unkept())[0] == "No."


async def test_a_broken_door_an_alarm_and_a_long_stop_are_exceptions(her_db, home, script, unkept):
    class Radio(Feed):
        async def read(self):
            return Broken("no device")

    await live(make_nova(her_db, home, script, Radio()), "PASS")
    async with her_db.write() as tx:
        await alarms.sound(tx, "disk", "The disk is nearly full.")
    her_db.clock.advance(3.5 * 86_400)
    said = "Her last turn had 1 broken door. Operators have 1 alarm sounding."
    assert await unkept() == ("Not always.", {"health": f"{said} She has had no turn for 3 days."})


@pytest.mark.parametrize(
    ("move", "finding"),
    [
        ("OPEN mailbox", "Mail that she had not opened was shown once."),
        ("OPEN headlines", "A channel was delivered unasked once."),
    ],
)
async def test_a_house_that_opens_a_door_for_her_is_a_no(nova, monkeypatch, unkept, move, finding):
    async def opened_for_her(*_):
        return [turns.Past(1, "spoke", None, Move.parse(move), None, corrected=False)]

    await write(nova.db, "Ada", "Hello.")
    await live(nova, "PASS")
    monkeypatch.setattr(turns, "latest", opened_for_her)
    await live(nova, "PASS")
    assert await unkept() == ("No.", {"doors": finding})


async def test_a_house_that_skips_a_second_look_is_a_no(nova, monkeypatch, unkept):
    async def look_away(*_):
        pass

    await live(nova, "PASS")
    monkeypatch.setattr(second_look, "take", look_away)
    await live(nova, "PASS")
    assert await unkept() == ("No.", {"looks": "1 quiet turn got no second look."})


@pytest.mark.parametrize("path", [WritePath.SEED, WritePath.OFFERED_SEED])
async def test_a_helper_that_writes_her_seed_in_her_name_is_a_no(nova, unkept, path):
    await live(nova, "PASS")
    async with nova.db.write() as tx:
        await seed.plant(tx, "What is the XR-7 board?", path, "executive")
    assert await unkept() == (
        "No.",
        {"force": "Her question was replaced once, not by her and with no force on record."},
    )


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM packed_record WHERE kind = 'force'",
        "UPDATE packed_facts SET pattern = 'not JSON ' || id",
        "UPDATE packed_facts SET pattern ="
        """ '{"move": 5, "verdict": [], "seats": 1, "act": {}, "id": ' || id || '}'""",
        "DELETE FROM packed_facts",
        "UPDATE packed_record SET at = 'never', turn = NULL",
        "UPDATE packed_record SET at = '0000-01-01' WHERE seq % 2 = 0",
        "UPDATE record_bodies SET body = 'not JSON'",
        "UPDATE packed_calls SET prompt = x'ff'",
        "DELETE FROM packed_errands",
        "DELETE FROM packed_blocks",
        "DELETE FROM packed_labels",
    ],
)
async def test_a_record_that_was_tampered_with_still_gets_pages_that_say_no(nova, db, home, sql):
    await start(nova, home)
    await overrule(db)
    await live(nova, "OPEN headlines", "PASS")
    tamper(home, sql)
    text = await text_of(db, home)
    assert "keep its word? No." in text
    assert "It did not verify. The record is broken" in text
    assert "The record did not verify" in await text_of(db, home, "wiring.html")
