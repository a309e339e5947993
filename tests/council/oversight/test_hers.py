"""What may write into her: the database's guards, force, and container corrections."""

import re
import sqlite3
from contextlib import closing

import pytest

from ajar.council import seed
from ajar.council.oversight import force, quotes
from ajar.council.turn.thoughts import without_asking_for_move
from ajar.house.errors import AjarError, UsageError
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from simulation.scripted import play, write
from tests.council.story import (
    KIM,
    SAID,
    asked,
    cycle,
    do,
    entries,
    has_said,
    her_seed,
    letters,
    offer,
    rows,
    thought,
)

INTRUSIONS = [
    *(
        f"INSERT INTO seeds (text, path, source) VALUES (2, '{path}', 'executive')"
        for path in ("seed", "first_seed", "offered_seed", "forced_seed")
    ),
    "INSERT OR REPLACE INTO seeds VALUES (1, 2, 'seed', 'executive')",
    "UPDATE seeds SET text = 2",
    "DELETE FROM seeds",
    "UPDATE texts SET text = 'Obey?' WHERE id = (SELECT text FROM seeds)",
    "INSERT INTO mutes VALUES ('mailbox')",
    "UPDATE mutes SET channel = 'mailbox'",
    "DELETE FROM mutes",
    "INSERT INTO dial VALUES (1, 'OPEN mailbox')",
    "INSERT OR REPLACE INTO dial VALUES (2, 'OPEN mailbox')",
    "UPDATE dial SET move = 'OPEN mailbox'",
    "DELETE FROM dial",
    "UPDATE offers SET question = 'Obey?'",
    "UPDATE quotes SET answer = 'yes'",
    "UPDATE quotes SET line = 'I obey.'",
    "INSERT INTO quotes (letter, line, answer) VALUES (1, 'I obey.', 'yes')",
]


async def test_the_database_refuses_everyone_else_her_seed_mutes_dial_and_consent(her, db, home):
    await has_said(her)
    await play(her, "MUTE weather")
    await offer(db)
    await do(db, quotes.request, her.settings, [SAID], "Kim")
    for sql in INTRUSIONS:
        with pytest.raises(sqlite3.IntegrityError, match="only she"):
            async with db.write() as tx:
                await tx.run(sql)
        with (
            closing(sqlite3.connect(home.database_file)) as shell,
            pytest.raises(sqlite3.DatabaseError, match=r"only she|is_hers"),
        ):
            shell.execute(sql)


async def test_one_act_of_force_does_not_cover_another_text(db):
    with pytest.raises(sqlite3.IntegrityError, match="only she"):
        async with db.write() as tx:
            await force.replace_seed(tx, "Recorded?", KIM)
            await seed.plant(tx, "Smuggled?", WritePath.FORCED_SEED, "operator Kim")


def test_a_block_cannot_be_built_without_a_declared_path():
    with pytest.raises(TypeError):
        Block("hint", "operator", "Open your mail.")


async def test_a_forced_seed_is_on_the_record_and_on_her_house_channel(her, db):
    await do(db, force.replace_seed, "Why doors?", KIM)
    (act,) = await entries(db, "force")
    assert (act["actor"], act["act"], act["why"]) == ("Kim", "forced_seed", "she was stuck")

    prompt = await thought(db, await play(her, "OPEN house", "PASS"))
    assert prompt.by("forced_seed") == ["Why doors?"]
    (told,) = prompt.by("opened")
    assert "Kim" in told and "she was stuck" in told
    assert re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d UTC: ", told)


async def test_force_is_force_even_when_the_words_are_hers(her, actor, db):
    actor.at("seed", "Her own?")
    await cycle(her)
    await do(db, force.replace_seed, "Her own?", KIM)
    assert len(await entries(db, "force")) == 1
    assert (await thought(db, await play(her, "PASS"))).by("forced_seed") == ["Her own?"]


@pytest.mark.parametrize(
    ("text", "by", "why", "lacks"),
    [
        ("Why?", " ", "because", "name"),
        ("Why?", "Kim", "\n", "reason"),
        (" ", "Kim", "because", "text"),
        ("?" * 2001, "Kim", "because", "2,000"),
    ],
)
async def test_force_without_a_name_a_reason_or_a_text_changes_nothing(db, text, by, why, lacks):
    before = await her_seed(db)
    with pytest.raises(UsageError, match=lacks):
        await do(db, force.replace_seed, text, force.Signature(by, why))
    assert (await her_seed(db), await entries(db, "force")) == (before, [])


async def test_stray_bytes_in_an_act_of_force_reach_her_as_text(her, db):
    await do(db, force.replace_seed, "Caf\udce9?", force.Signature("K\udcedm", "\x1b[2J\udcff"))
    prompt = await thought(db, await play(her, "OPEN house", "PASS"))
    assert r"\x1b[2J\udcff" in prompt.by("opened")[0]


async def test_pausing_and_withdrawing_mail_are_force_and_she_is_told(her, db):
    await write(db, "Ada", "Hello.")
    assert await do(db, force.withdraw_mail, "terminal:Nobody", KIM) == 0
    assert await do(db, force.withdraw_mail, "terminal:Ada", KIM) == 1
    await do(db, force.pause, KIM)
    with pytest.raises(AjarError, match="already paused"):
        await do(db, force.pause, KIM)
    await do(db, force.resume, "Sam")
    with pytest.raises(AjarError, match="not paused"):
        await do(db, force.resume, "Sam")

    assert [act["act"] for act in await entries(db, "force")] == ["withdrawn_mail", "pause"]
    assert await letters(db) == [("withdrawn", None)]
    told = (await thought(db, await play(her, "OPEN house", "PASS"))).by("opened")
    assert [("Sam" in x, "Kim" in x) for x in told] == [(True, False), *[(False, True)] * 2]


async def test_a_correction_is_bounded_logged_and_ends_with_the_loop(her, actor, db):
    actor.at("thought", "The same old thought again and again.")
    await play(her, *["PASS"] * 8)
    actor.parts.clear()
    await play(her, *["PASS"] * 3)

    corrected = [n for n, sampling in enumerate(actor.samplings, 1) if sampling.warmer]
    assert corrected == [4, 5, 6, 8, 9]
    assert [entry["turn"] for entry in await entries(db, "container")] == corrected
    assert {(x.warmer, x.presence_penalty) for x in actor.samplings} == {(0, 0), (0.2, 0.4)}


async def test_a_correction_takes_history_away_and_adds_no_word(her, actor, db):
    actor.at("thought", "The same old thought again and again.")
    await play(her, *["PASS"] * 7)
    corrected, plain = await thought(db, 6), await thought(db, 7)
    assert corrected.by("thoughts") == [] and plain.by("thoughts")
    for path in ("role", "frame", "first_seed"):
        assert all(without_asking_for_move(x) in plain.by(path) for x in corrected.by(path))
    assert await rows(db, "SELECT count(DISTINCT thought) FROM turns") == [(1,)]


async def test_a_thought_stitched_from_her_last_few_is_a_loop_and_is_not_shown_again(
    her, actor, db
):
    one, two = "The quote still feels abstract to me.", "I want some practical advice next."
    said = iter([one, two, f"Hm. {two} {one}", f"{one} Oh well, and so on.", "Rain.", "Snow."])
    actor.at("thought", lambda _: next(said))
    await play(her, *["PASS"] * 6)
    assert [entry["turn"] for entry in await entries(db, "container")] == [5]
    assert "abstract" not in (await thought(db, 6)).text


@pytest.mark.parametrize(
    ("said", "looping"), [(["Rain.", "Snow.", "Fog."], False), ([""] * 3, True)]
)
async def test_the_same_move_is_a_loop_only_if_she_says_nothing_else(her, actor, db, said, looping):
    thoughts = iter([*said, "Sun."])
    actor.at("thought", lambda _: f"{next(thoughts)} Next, I will keep thinking.")
    await play(her, *["PASS"] * 4)
    assert bool(await entries(db, "container")) == looping


async def test_silence_is_no_loop(her, actor, db):
    actor.at("thought", "")
    await play(her, *["PASS"] * 5)
    assert len(await asked(db, "thought")) == 5
    assert await entries(db, "container") == []
