"""A member's words stay marked wherever they are repeated, and her own stay hers."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from ajar.council import offers
from ajar.council.oversight import quotes
from ajar.council.seats import SEATS
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.privacy import marks
from ajar.house.privacy.marks import Mark
from ajar.house.settings.learner import FEWEST_ROWS
from ajar.learner.corpus import LeftOut, gather
from simulation.scripted import play, write
from simulation.stories import count, forget, reply
from tests.learner.houses import cycles, musing

SAID = "my brother keeps bees behind the chapel"
HERS = {Mark("discord:7", "words")}


async def on(db, text):
    async with db.read() as tx:
        return await marks.on(tx, text)


async def hears(nova, db, said=SAID):
    await play(nova, "SEND room", "PASS")
    await reply(db, 7, "Ada", said)
    await play(nova, "OPEN wire", "PASS")


@pytest.mark.parametrize(
    ("said", "repeated", "marked"),
    [
        (SAID, "So: MY BROTHER, keeps bees... behind it?", True),
        (SAID, "A chapel, then.", True),
        (SAID, "The seed is my own.", False),
        ("you wrote what", "Did you ask: you wrote what?", True),
        ("the code is 4471", "It was 4471.", True),
        ("我的哥哥在教堂后面养蜜蜂已经十年了", "她说哥哥在教堂后面养蜜蜂呢", True),
        ("我的哥哥在教堂后面养蜜蜂已经十年了", "蜜蜂很忙", False),
    ],
)
async def test_a_text_is_marked_by_what_it_repeats(nova, db, said, repeated, marked):
    await hears(nova, db, said)
    assert await on(db, repeated) == (HERS if marked else set())


async def test_nobody_can_mark_her_words_by_repeating_them(nova, db, script):
    script.thinks(SAID)
    await hears(nova, db)
    assert not await on(db, SAID)


async def test_a_word_that_she_comes_to_by_herself_is_common_but_a_quotation_never(
    nova, db, script
):
    await hears(nova, db)
    await play(nova, *["PASS"] * 5)
    for n in range(3):
        script.thinks(f"{n}: {SAID}")
        await play(nova, "PASS")
        script.thinks("Nothing.")
        await play(nova, *["PASS"] * 4)
    assert not await on(db, "A chapel.") and await on(db, SAID) == HERS


async def test_later_thoughts_cycles_and_seeds_that_repeat_are_left_out_and_the_rest_bakes(
    nova, db, script
):
    script.says(musing())
    script.thinks(lambda prompt: f"I hear that {SAID}." if SAID in prompt else "Nothing.")
    script.says("And what of the chapel?", when="Now write the next seed")
    await hears(nova, db)
    script.thinks(lambda prompt: "The chapel again." if "chapel" in prompt else "Nothing.")
    await play(nova, "PASS", "OPEN history", "PASS")
    script.says(lambda prompt: "A chapel hums." * ("chapel" in prompt), when="You are the poet")
    await cycles(nova, 3)
    corpus = await gather(db, SEATS, 1000)
    assert "chapel" not in repr(corpus) and len(corpus.rows) >= FEWEST_ROWS
    assert corpus.left_out[LeftOut.MEMBERS_WORDS] == 3  # a thought, the poet's line, a seed
    async with db.write() as tx:
        with pytest.raises(AjarError, match="repeats the words of someone"):
            await quotes.request(tx, nova.settings, ["The chapel again."], "Grace")
    script.thinks("It is said that a chapel can hum.")
    await play(nova, "PASS")
    async with db.write() as tx:
        drafted = await offers.draft(tx, "Sage", "It is said that", "Who says so?")
    assert isinstance(drafted, offers.Withheld)


async def test_no_name_is_trained_on_in_her_words_or_in_the_seed_that_cues_them(nova, db, script):
    await write(db, "Zqada Zqlace", "Hello.")
    script.thinks("ZQADA waits, and so does Zqada Zqlace.")
    script.says("Who is zqlace?", when="Now write the next seed")
    await play(nova, "PASS")
    await cycles(nova, 2)
    corpus = await gather(db, SEATS, 1000)
    assert corpus.rows[0].words == "someone waits, and so does someone."
    assert any("Who is someone?" in row.ask for row in corpus.rows)
    assert "zq" not in repr(corpus).lower()


@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("Heron", "[left out] asks what you think of the heron."),
        ("you", "Heron asks what you think of the heron."),
        ("The Moose", "Heron asks what you think of the heron."),
    ],
)
async def test_a_name_that_is_also_a_word_takes_nothing_else_with_it(nova, db, script, name, left):
    script.thinks("I saw a heron.")
    await play(nova, "PASS")
    await write(db, name, "Hello.")
    await play(nova, "PASS")
    async with db.read() as tx:
        assert await marks.struck(tx, "Heron asks what you think of the heron.", bool) == left


async def test_erasure_takes_the_digests_of_their_phrases_too(home, nova, db):
    await hears(nova, db)
    assert await count(db, "heard_phrases")
    await forget(home, db, "discord:7")
    await play(nova, "PASS")
    assert not await count(db, "heard_phrases") and not await count(db, "members")


async def test_a_house_from_before_marks_has_them_as_soon_as_it_opens(home):
    with zipfile.ZipFile(Path(__file__).parents[1] / "fixtures" / "format-8.zip") as archive:
        archive.extractall(home.folder)
    with closing(sqlite3.connect(home.database_file)) as old:
        assert old.execute("SELECT 1 FROM texts WHERE text = 'Bob: Hello.'").fetchone()
    async with Database.open(home.database_file) as db:
        assert await on(db, "She read “Bob: Hello.”") >= {Mark("discord:2", "name")}
        assert await on(db, "Hello.") == {Mark("discord:2", "words")}
