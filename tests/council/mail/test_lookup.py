"""A local model is asked apart whether her record holds what a letter asks about."""

import pytest

from ajar.council.mail import topics
from ajar.engines.engine import LIKELIEST, Answer
from ajar.mailbox import intake, shelf
from simulation.scripted import play, write
from tests.council.mail.test_replies import reply_to
from tests.council.story import DOWN, asked, cycle, do, her_seed, holding, letters, verdicts


@pytest.fixture
def looks(actor, monkeypatch):
    """Makes the actor a local model, whose lookups give the odds of a find that `give` returns."""
    choose, actor.weighs = actor.choose, True

    def with_(give):
        async def chosen(prompt, options, field):
            if field != "lookup":
                return await choose(prompt, options, field)
            if (yes := await give()) is DOWN:
                return DOWN
            return Answer(
                options[0], {}, 1, 1, odds=dict(zip(options, (1 - yes, yes), strict=True))
            )

        monkeypatch.setattr(actor, "choose", chosen)

    return with_


@pytest.mark.parametrize(
    ("letter", "yes", "told"),
    [
        ("Do you remember my dog?", 0.1, "found nothing"),
        ("Do you remember my cat?", 0.4, None),
        ("Do you remember my cat?", DOWN, None),
        ("How is the weather on Mars?", 0.01, "have not read or"),
        ("How is the weather?", 0.4, None),
        ("Are you thinking of golf?", 0.49, "is not among"),
        ("Are you thinking of golf?", 0.5, None),
        ("What did you conclude about golf?", 0.49, "never concluded that"),
    ],
)
async def test_she_is_told_of_a_gap_only_if_the_model_is_sure(her, actor, looks, letter, yes, told):
    async def give():
        return yes

    looks(give)
    await reply_to(her, "Ada", "My cat Biscuit sleeps in the flowerpots.")
    await play(her, "OPEN weather", "PASS")
    actor.at("answer", "Gates are promises.")
    await cycle(her)
    reply = await reply_to(her, "Ada", letter)
    (lookup,) = await asked(her.db, "lookup")
    record, words = {
        "Do": ("correspondence", "Biscuit"),
        "How": ("opened", "rain-item"),
        "Are": ("seed", await her_seed(her.db)),
        "What": ("conclusion", "Gates"),
    }[letter.split()[0]]
    assert words in " ".join(lookup.by(record))
    hints = ("found nothing", "have not read or", "is not among", "never concluded that")
    assert [x for x in hints if x in reply.text] == ([told] if told else [])
    assert [state for state, _ in await letters(her.db)] == ["answered"] * 2


async def test_a_server_is_not_asked_and_nor_is_an_empty_record(her, actor):
    actor.weighs = True
    assert "know nothing about" in (await reply_to(her, "Ada", "Do you remember my dog?")).text
    actor.weighs = False
    assert "found nothing" not in (await reply_to(her, "Ada", "Do you remember my dog?")).text
    assert not await asked(her.db, "lookup")


@pytest.mark.parametrize(
    ("letter", "local", "cold"),
    [("What is the date?", True, True), ("What is the date?", False, False), ("Hi.", True, False)],
)
async def test_a_local_model_answers_from_her_record_with_its_likeliest_words(
    her, actor, letter, local, cold
):
    actor.weighs = local
    await reply_to(her, "Ada", letter)
    assert (LIKELIEST in actor.samplings) == cold


async def test_a_lookup_holds_no_other_senders_letter(her, looks):
    async def give():
        return 0.9

    looks(give)
    await reply_to(her, "Tom", "My dog is called Tom-marker.")
    await reply_to(her, "Ada", "Hello there.")
    await reply_to(her, "Ada", "Do you remember my dog?")
    (lookup,) = await asked(her.db, "lookup")
    assert "Hello there." in lookup.text and "Tom" not in lookup.text


async def test_a_letter_withdrawn_during_the_lookup_is_read_no_further(her, looks, db):
    async def give():
        await do(db, intake.delete, "m2")
        return 0.9

    looks(give)
    await reply_to(her, "Ada", "Hello there.")
    await write(db, "Ada", "Do you remember my secret-marker?", key="m2")
    await play(her, "OPEN mailbox", "PASS")
    assert len(await asked(db, "reply")) == 1 and not await holding(db, "secret-marker")
    assert (await letters(db)).count(("withdrawn", None)) == 1


async def test_the_lookups_word_is_never_her_reply(her, actor, looks, db):
    async def give():
        return 0.0

    looks(give)
    await reply_to(her, "Ada", "Hello there.")
    actor.at("reply", "")
    await reply_to(her, "Ada", "Do you remember my dog?")
    assert ("waiting", None) in await letters(db)
    assert ("letter 2", "no") in await verdicts(db)


async def test_her_silence_after_a_failed_lookup_is_her_own(her, actor, looks, db):
    async def give():
        return DOWN

    looks(give)
    await reply_to(her, "Ada", "Hello there.")
    actor.at("reply", "")
    await reply_to(her, "Ada", "Do you remember my dog?")
    async with db.read() as tx:
        assert (await shelf.find(tx, 2)).seen


@pytest.mark.parametrize(
    ("letter", "found"),
    [
        ("Wie hieß noch mal mein Kater?", ["past"]),
        ("Which sonnet did you like best?", ["reading"]),
        ("My plums are ripe at last. What's been on your mind?", ["thinking"]),
        ("Did the council reach a verdict?", ["concluded"]),
        ("Hi Nova. What is the date?", ["time"]),
        ("What did I say to you the other time?", ["lately"]),
        ("How many notes have I sent so far?", ["span"]),
        ("So what do you actually know of me?", ["sender"]),
        ("Why do leaves turn red?", ["other"]),
    ],
)
async def test_the_real_classifier_tells_what_is_asked(with_encoder, letter, found):
    assert (await topics.about(letter)).asked == found


@pytest.mark.parametrize(
    ("said", "is_news"),
    [
        ("Marek passed his driving test!", True),
        ("The lambing has started at last.", True),
        ("I told you about my dog last week.", False),
        ("I hear that Mars is in Virgo.", False),
    ],
)
async def test_news_is_a_statement_that_is_no_part_of_the_question(with_encoder, said, is_news):
    assert (await topics.about(f"{said} Have you read anything?")).news == [said] * is_news
