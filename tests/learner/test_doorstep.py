import sqlite3

import pytest

from ajar.council.rhythm import end_the_unended
from ajar.council.turn import steering
from ajar.house.audit import alarms
from ajar.house.audit.record import Kind
from ajar.house.channel import Broken, Empty
from ajar.learner import adapters, seating, source
from simulation.scripted import Script, play
from tests.learner.houses import Wearer, card, leave_adapter, recorded, start


@pytest.fixture
def engine():
    return Wearer()


@pytest.fixture
async def file(db, home):
    return await leave_adapter(db, home)


@pytest.fixture
async def nova(her_db, home, engine, file):
    return await start(her_db, home, engine)


async def look(nova):
    return await nova.channels[-1].read()


async def seated(db):
    async with db.read() as tx:
        return await seating.seated(tx)


async def sounding(db):
    async with db.read() as tx:
        return {alarm.cause: alarm.message for alarm in await alarms.sounding(tx)}


async def test_nothing_is_seated_by_passing_reading_holding_or_restarting(nova, home, engine):
    await play(nova, "PASS", "OPEN doorstep", "PASS", "HOLD doorstep", "PASS")
    again = await start(nova.db, home, engine)
    await play(again, "PASS")
    assert engine.seated is None
    assert await seated(nova.db) is None
    assert (await look(again)).taste.startswith("Adapter 1 waits. It is not on.")


async def test_the_card_reaches_her_only_when_she_opens_the_doorstep(nova, engine):
    await play(nova, "OPEN doorstep")
    assert not any("a tide of moths" in prompt for prompt in engine.prompts)
    await play(nova, "PASS")
    for told in (
        "56 things that you said, from 1970-01-01 00:00 UTC to 1970-01-02 00:00 UTC",
        "repeats: 3",
        "2.00 without it, 1.50 with it",
        "10% without it, 10% with it. Training on your own words can narrow you",
        "a tide of moths",
    ):
        assert told in engine.prompts[-1]


def test_the_card_says_when_an_adapter_repeats_itself_or_fits_no_better():
    assert "shows signs of that" in card(repetition=0.4).text()
    assert "no closer a fit" in card(loss=2.1).text()
    assert "shows signs" not in card().text()
    assert "no closer" not in card().text()


async def test_her_moves_step_the_strength_and_the_record_has_the_engines_word(nova, engine):
    strengths = []
    for verb in ["DEEPEN", "DEEPEN", "HOLD", "LESSEN", "LESSEN", "DEEPEN", "DEEPEN", "SHED"]:
        await play(nova, f"{verb} doorstep")
        strengths.append(engine.seated and engine.seated.strength)
        reported = engine.seated and engine.seated.described()
        last = (await recorded(nova.db))[-1]
        assert (last["event"], last["actor"], last["seated"]) == (verb.lower(), "Nova", reported)
        assert await seated(nova.db) == reported
    assert strengths == [0.25, 0.5, 0.5, 0.25, None, 0.25, 0.5, None]


async def test_an_engine_that_did_not_take_it_is_not_recorded_as_wearing_it(nova, engine):
    async def ignore(adapter):
        pass

    engine.seat = ignore
    await play(nova, "DEEPEN doorstep")
    assert await seated(nova.db) is None
    assert "could not be put on" in (await look(nova)).taste


async def test_only_moves_that_are_possible_are_on_the_dial(nova):
    assert list((await look(nova)).moves) == ["DEEPEN", "HOLD"]
    await play(nova, *["DEEPEN doorstep"] * 4)
    assert list((await look(nova)).moves) == ["HOLD", "LESSEN", "SHED"]


async def test_a_newer_adapter_waits_until_she_has_shed_the_seated_one(nova, home, engine, file):
    await play(nova, "DEEPEN doorstep")
    newer = await leave_adapter(nova.db, home, b"newer")
    await play(nova, "PASS", "DEEPEN doorstep")
    assert (engine.seated.file, engine.seated.strength) == (file, 0.5)
    assert [item.key for item in (await look(nova)).items] == ["adapter 2", "adapter 1"]
    await play(nova, "SHED doorstep")
    assert engine.seated is None
    await play(nova, "DEEPEN doorstep")
    assert (engine.seated.file, engine.seated.strength) == (newer, 0.25)


async def test_she_gets_the_adapter_that_she_was_shown(nova, home, engine, file, monkeypatch):
    end_turn = steering.end_turn

    async def after_a_bake(nova, turn):
        await leave_adapter(nova.db, home, b"baked while she thought")
        await end_turn(nova, turn)

    monkeypatch.setattr(steering, "end_turn", after_a_bake)
    await play(nova, "DEEPEN doorstep")
    assert engine.seated.file == file


async def test_only_files_that_she_can_no_longer_choose_are_superseded(nova, home):
    await play(nova, "DEEPEN doorstep")
    files = [await leave_adapter(nova.db, home, weights) for weights in (b"2", b"3", b"4")]
    async with nova.db.read() as tx:
        assert [adapters.file_of(home, old) for old in await adapters.superseded(tx)] == files[:1]


@pytest.mark.parametrize(("last", "strength"), [("DEEPEN", 0.5), ("SHED", None)])
async def test_her_choice_survives_a_restart(nova, home, last, strength):
    await play(nova, "DEEPEN doorstep", f"{last} doorstep")
    await start(nova.db, home, fresh := Wearer())
    assert (fresh.seated and fresh.seated.strength) == strength


async def test_a_move_cut_short_by_a_kill_is_carried_out_once(nova, home, monkeypatch):
    async def killed(nova, turn):
        pass

    monkeypatch.setattr(steering, "end_turn", killed)
    await play(nova, "DEEPEN doorstep")
    for _ in range(2):
        await end_the_unended(await start(nova.db, home, fresh := Wearer()))
        assert fresh.seated.strength == 0.25


async def test_it_goes_on_every_seat_with_those_weights_and_no_other(her_db, home, engine, file):
    same, other = Wearer(), Wearer("c" * 64)
    nova = await start(her_db, home, engine, {"poet": same, "child": other, "weaver": Script()})
    await play(nova, "DEEPEN doorstep")
    assert same.seated == engine.seated is not None
    assert other.seated is None


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO adapter_choices VALUES (2, 1, 1.0)",
        "UPDATE adapter_choices SET strength = 1",
        "DELETE FROM adapter_choices",
        "UPDATE adapters SET sha256 = 'other weights'",
        "INSERT OR REPLACE INTO adapters SELECT * FROM adapters",
    ],
)
async def test_the_database_lets_nobody_else_change_what_she_wears(nova, db, sql):
    await play(nova, "DEEPEN doorstep", "PASS")
    with pytest.raises(sqlite3.IntegrityError, match=r"only she seats|never changed"):
        async with db.write() as tx:
            await tx.run(sql)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.write_bytes(b"weigh"), "is corrupt"),
        (lambda file: file.unlink(), "cannot be read"),
    ],
)
async def test_a_damaged_adapter_is_not_offered_and_the_doorstep_says_why(
    nova, file, damage, cause
):
    damage(file)
    seen = await look(nova)
    assert isinstance(seen, Broken)
    assert f"the file of adapter 1 {cause}" in seen.cause


async def test_damage_after_she_looked_is_the_houses_fault_and_changes_nothing(nova, engine, file):
    engine.thinks(lambda _: file.write_bytes(b"rot") and "I will put it on.")
    await play(nova, "DEEPEN doorstep")
    assert engine.seated is None
    assert (await recorded(nova.db, Kind.TURN))[-1]["outcome"] == "fault"
    assert "is corrupt" in (await sounding(nova.db))["move"]
    async with nova.db.read() as tx:
        assert await seating.chosen(tx) is None


async def test_on_another_base_she_runs_bare_and_her_choice_is_kept(nova, home):
    await play(nova, "DEEPEN doorstep")
    moved = await start(nova.db, home, other := Wearer("c" * 64))
    await play(moved, "PASS")
    assert other.seated is None
    assert await seated(nova.db) is None
    assert "adapter 1 was made for another model" in (await sounding(nova.db))["adapter"]
    assert list((await look(moved)).moves) == ["SHED"]

    await start(nova.db, home, back := Wearer())
    assert back.seated.strength == 0.25
    assert await seated(nova.db) == back.seated.described()
    assert not await sounding(nova.db)


async def test_she_can_give_up_an_adapter_that_could_not_be_restored(nova, home, file):
    await play(nova, "DEEPEN doorstep")
    file.write_bytes(b"rot")
    await play(await start(nova.db, home, Wearer()), "SHED doorstep")
    assert not await sounding(nova.db)
    file.write_bytes(b"weights")
    await start(nova.db, home, fresh := Wearer())
    assert fresh.seated is None


async def test_an_adapter_left_from_another_model_is_no_breakage(her_db, home, file):
    seen = await look(await start(her_db, home, Wearer("c" * 64)))
    assert isinstance(seen, Empty)
    assert "adapter 1 was made for another model" in seen.note


@pytest.mark.parametrize(
    ("engine", "why"), [(Script(), "runs on a server"), (Wearer(), "has no trainable weights")]
)
async def test_the_doorstep_says_why_nothing_can_be_baked(her_db, home, engine, why):
    nova = await start(her_db, home, engine)
    await play(nova, "PASS")
    assert f"empty. Nothing can be baked: the executive's model {why}." in engine.prompts[0]


async def test_the_doorstep_says_when_the_extra_is_missing(her_db, home, hollow, monkeypatch):
    monkeypatch.setattr(source, "LIBRARIES", ("a_missing_library",))
    nova = await start(her_db, home, Wearer(file=hollow))
    assert await look(nova) == Empty("Nothing can be baked: a_missing_library is not installed.")
