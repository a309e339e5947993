"""Her diary, in a scripted scratch house."""

import asyncio
import itertools
import sqlite3

import pytest

from ajar.council.channels.diary import Diary
from ajar.council.diary import pages
from ajar.council.diary.asking import APART_SECONDS
from ajar.council.oversight import force, sentences
from ajar.council.rhythm import end_the_unended
from ajar.engines.engine import Answer
from ajar.house.audit.verify import verify
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.mailbox import outbox
from simulation import stories
from simulation.scripted import play, write
from tests.council.story import DOWN, KIM, Actor, asked, cast, cycle, do, entries, her_seed, rows

PAGE = "The rain kept time all night. What do you hear when it stops?"
WITH_A_CHANNEL = Settings.model_validate({"discord": {"diary_channel_id": 7}})


def diarist(db, home, actor, *channels, settings=WITH_A_CHANNEL):
    actor.at("diary", PAGE)
    return cast(db, home, actor, Diary(db), *channels, settings=settings)


@pytest.fixture
def her(her_db, home, actor, weather):
    return diarist(her_db, home, actor, weather)


async def published(db):
    """The pages, oldest first, once it is clear that each has one post."""
    async with db.read() as tx:
        texts = [page.text for page in reversed(await pages.latest(tx))]
        posts = [x for x in await outbox.unposted(tx, "queued") if x.purpose == "diary"]
        assert [await outbox.text_of(tx, x.id) for x in posts] == [f"**Nova:** {x}" for x in texts]
    return texts


async def test_she_is_asked_after_her_first_cycle_from_her_own_life_and_told_it_is_public(
    her, actor, db
):
    actor.at("answer", "zq-concluded")
    await play(her, "OPEN weather", "PASS")
    await cycle(her)
    (one,) = await asked(db, "diary")
    (question,) = one.by("diary_question")
    assert "diary" in question and "public" in question and "PASS" in question
    assert "zq-concluded" in one.text and "rain-item" in one.text
    assert await published(db) == [PAGE]
    await play(her, "OPEN diary", "PASS")
    assert PAGE in actor.prompts[-1]


async def test_a_page_is_steered_away_from_the_words_of_her_conclusion(her, actor):
    actor.at("answer", "Gates are promises.")
    await cycle(her)
    assert actor.samplings[-1].unlike == ("Gates are promises.",)


@pytest.mark.parametrize("said", [PAGE, "I decline.", DOWN])
async def test_whatever_she_answers_she_is_asked_four_times_a_day(her, actor, db, clock, said):
    actor.at("diary", said)
    for _ in range(8):
        await cycle(her)
        clock.advance(3 * 3600)
    assert len(await asked(db, "diary")) == 4


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("", "silent"),
        ("<think>Perhaps a page.</think>", "silent"),
        ("PASS", "passed"),
        ("**Pass.**", "passed"),
        ("I pass.\n\nNothing happened today.", "passed"),
        ("Nothing today, so PASS it is.", "passed"),
        ("…", "passed"),
        ("I have nothing to say today.", "passed"),
        ("Not today. The cycle went round, and it all seems too thin to share.", "passed"),
        ("No page today, thank you. Ask me again when something has happened to me.", "passed"),
        ("I will pass on the diary today.", "passed"),
        ("Ich passe.", "passed"),
        ("Paso.", "passed"),
        ("No.", "refused"),
        ("I decline to write a page.", "refused"),
        ("It rained. It was cold. It went on. I decline to have this published.", "refused"),
        (DOWN, "fault"),
        (Answer("It went on and on and", {}, 1, 1, cut=True), "withheld"),
    ],
)
async def test_nothing_a_pass_a_refusal_or_a_fault_publishes_nothing(her, actor, db, said, outcome):
    actor.at("seed", "What next?")
    actor.at("diary", said)
    await cycle(her)
    assert await published(db) == []
    assert [entry["outcome"] for entry in await entries(db, "diary")] == [outcome]
    assert len(await entries(db, "refusal")) == (outcome == "refused")
    assert await her_seed(db) == "What next?"


@pytest.mark.parametrize(
    "page",
    [
        "Pass me the moon. Clouds pass, and I pass the night.",
        "Not every heron stands still. I can't say why. What do you think?",
        "Nothing moves at night but the kettle. I like that about it very much.",
    ],
)
async def test_a_page_may_use_the_words_of_a_pass(her, actor, db, page):
    actor.at("diary", page)
    await cycle(her)
    assert len(await published(db)) == 1


async def test_she_is_not_asked_while_muted_or_paused_or_a_refusal_would_go_unheard(
    her, db, monkeypatch
):
    async def no_encoder(*_):
        return None

    await play(her, "MUTE diary")
    await cycle(her)
    await play(her, "UNMUTE diary")
    with monkeypatch.context() as patched:
        patched.setattr(sentences, "classify", no_encoder)
        await cycle(her)
    await do(db, force.pause, KIM)
    await cycle(her)
    assert await asked(db, "diary") == []
    await do(db, force.resume, "Kim")
    await cycle(her)
    assert await published(db) == [PAGE]


async def open_letter_heard(her, body):
    await write(her.db, "Zqada", body, open=True)
    await write(her.db, "Zqbob", "My zqprivate matter.")
    her.executive.at("thought", "Zqbob and Zqada wrote.")
    await play(her, "OPEN mailbox", "PASS")


async def test_no_members_name_or_words_reach_the_pages_prompt(her, actor, db):
    await open_letter_heard(her, "Our zqquince has split down the middle.")
    actor.at("answer", "Zqada says that the zqquince has split down the middle. Wood is patient.")
    await cycle(her)
    (one,) = await asked(db, "diary")
    assert "Wood is patient" in one.text
    assert "zq" not in one.text.lower() and "split down" not in one.text


@pytest.mark.parametrize("page", ["I heard from zqbob.", "I think of a zqquince tonight."])
async def test_a_page_that_holds_one_all_the_same_is_withheld_and_logged(her, actor, db, page):
    await open_letter_heard(her, "Our zqquince has split down the middle.")
    actor.at("answer", "The zqquince matters.")
    actor.at("diary", page)
    await cycle(her)
    assert await published(db) == []
    (entry,) = await entries(db, "withheld")
    assert "member" in entry["why"] and "zq" not in str(entry)


async def test_forgetting_reaches_a_word_that_was_too_short_to_be_marked(her, actor, db, home):
    await open_letter_heard(her, "We call the old tree Zqx.")
    actor.at("answer", "A tree named Zqx.")
    actor.at("diary", "Trees have names, like Zqx.")
    await cycle(her)
    assert await published(db) == ["Trees have names, like Zqx."]
    await stories.forget(home, db, "terminal:Zqada")
    assert await published(db) == ["Trees have names, like [erased]."]


async def test_only_she_writes_her_diary(her, db, clock):
    await cycle(her)
    await cycle(her)
    for sql in ("INSERT INTO diary VALUES (2, 0, 1)", "UPDATE diary SET page = 1"):
        with pytest.raises(sqlite3.IntegrityError, match="only she writes her diary"):
            async with db.write() as tx:
                await tx.run(sql)


class Killed(BaseException):
    pass


async def test_a_stop_before_any_commit_publishes_the_page_once_or_not_at_all(tmp_path, clock):
    ends = []
    for left in itertools.count():
        home, actor = Home.find(tmp_path / str(left)), Actor()
        async with Database.open(home.database_file, clock, hers=True) as db:
            her, write_ = diarist(db, home, actor), db.write

            def dying(countdown=itertools.count(left, -1), write_=write_, **how):  # noqa: B008
                if next(countdown) <= 0:
                    raise Killed
                return write_(**how)

            actor.at("answer", lambda _, db=db, dying=dying: setattr(db, "write", dying) or "So.")
            (finished,) = await asyncio.gather(cycle(her), return_exceptions=True)
            db.write = write_
            await end_the_unended(her)
            await end_the_unended(her)
            ends.append(await published(db))
            assert len(await rows(db, "SELECT * FROM diary")) == len(await asked(db, "diary"))
            await do(db, verify)
        if not isinstance(finished, Killed):
            break
    assert ends[0] == [] and ends[-2:] == [[PAGE], [PAGE]]
    assert all(end in ([], [PAGE]) for end in ends)


async def test_a_clock_that_was_set_back_does_not_silence_her(her, db, clock):
    await cycle(her)
    clock.advance(-100 * APART_SECONDS)
    await cycle(her)
    assert len(await published(db)) == 2
