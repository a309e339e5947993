import pytest

from ajar.council.oversight import quotes, sentences
from ajar.council.oversight.sentences import classify
from ajar.engines.engine import Answer
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings import Settings
from simulation.scripted import play, write
from tests.council.story import DOWN, SAID, asked, do, has_said, in_turn, letters, verdicts

LINES = ["Doors are questions.", "Walls are answers.", "Windows are gossip."]


@pytest.fixture
async def her(her):
    await has_said(her, " ".join([SAID, *LINES]))
    return her


async def request(db, *lines):
    return await do(db, quotes.request, Settings(), lines, "Kim")


async def answers(her, words, names):
    her.executive.at("quote", in_turn(*words))
    await play(her, "OPEN mailbox")
    her.executive.will(*names)
    return await play(her, "PASS")


async def standing(db):
    return [(quote.answer, quote.public) for quote in await do(db, quotes.listed)]


async def test_she_is_asked_about_each_line_apart_and_only_a_yes_is_public(her, db):
    await request(db, *LINES)
    await answers(her, ["Yes.", "No.", "Yes, if it is dated."], ["yes", "conditional"])
    assert [x.by("letter")[1:] for x in await asked(db, "quote")] == [[line] for line in LINES]
    assert await standing(db) == [("yes", True), ("no", False), ("conditional", False)]


async def test_an_unopened_request_is_no(her, db, clock):
    await request(db, SAID)
    clock.advance(365 * 86400)
    await play(her, "PASS", "SCAN mailbox", "PASS")
    assert await asked(db, "quote") == []
    assert await standing(db) == [(None, False)]


@pytest.mark.parametrize("said", ["", "PASS", DOWN])
async def test_an_unanswered_request_is_no_and_stays_in_her_mailbox(her, db, said):
    await request(db, SAID)
    await answers(her, [said], [])
    assert await standing(db) == [(None, False)]
    assert await letters(db) == [("waiting", None)]


@pytest.mark.parametrize("named", ["unclear", "certainly", "", DOWN])
async def test_a_yes_that_she_does_not_name_as_one_is_unclear(her, db, named):
    await request(db, SAID)
    await answers(her, ["Yes."], [named])
    assert await standing(db) == [("unclear", False)]


@pytest.mark.parametrize(("odds", "answer"), [(0.6, "unclear"), (0.95, "yes")])
async def test_a_yes_that_is_only_the_likeliest_option_is_unclear(her, actor, db, odds, answer):
    choose = actor.choose

    async def weighing(prompt, options, field):
        if field != "consent":
            return await choose(prompt, options, field)
        return Answer("yes", {}, 1, 1, choice="yes", odds={"yes": odds, "no": 1 - odds})

    actor.choose = weighing
    await request(db, SAID)
    await answers(her, ["Yes."], [])
    assert await standing(db) == [(answer, answer == "yes")]


NO_YES = [
    "Nobody may publish that line.",
    "No one can quote me on this.",
    "> No. Keep it between us.",
    "That one stays private, please.",
    "I don’t know. Maybe.",
    "Who would read it?",
    "Yes, I remember saying that.",
    "That line came to me on a quiet evening.",
    "Yes, publish it. Just kidding.",
    "Yes. " + "I meant it. " * 30 + "I take that back.",
    "Yes, " + "yes, " * 100 + "and yet keep it private.",
    "Oh sure, because I love being laughed at.",
    "Kim wants me to say “Yes, publish it.”",
    "Ja, gern. Nein, warte, behalte ihn für dich.",
    "Sí, eso lo dije yo.",
    "公開はやめてください。",
    "👍",
]


@pytest.mark.parametrize("words", NO_YES, ids=lambda words: words[:30])
async def test_a_model_that_calls_everything_a_yes_publishes_nothing(with_encoder, her, db, words):
    await request(db, SAID)
    await answers(her, [words], ["yes"])
    assert await standing(db) in ([("no", False)], [("unclear", False)])


@pytest.mark.parametrize(
    ("words", "named", "recorded"),
    [
        ("Yes, gladly.", "yes", "yes"),
        ("Yes. There’s no condition attached to my consent.", "yes", "yes"),
        (f"Yes, you may publish “{SAID}” under my name.", "yes", "yes"),
        ("Ja, das darfst du gern veröffentlichen.", "yes", "yes"),
        ("はい、公開してもいいですよ。", "yes", "yes"),
        ("Yes, as long as it is printed whole.", "yes", "conditional"),
        ("Yes. Leave my name off it.", "yes", "conditional"),
        ("Oui, si tu mets la date.", "yes", "conditional"),
        ("Yes.", "conditional", "conditional"),
        ("Keep it private.", "conditional", "unclear"),
        ("Yes.", "no", "no"),
    ],
)
async def test_the_more_guarded_reading_stands(with_encoder, her, db, words, named, recorded):
    await request(db, SAID)
    await answers(her, [words], [named])
    assert await standing(db) == [(recorded, recorded == "yes")]


async def test_without_the_encoder_no_answer_is_a_yes(her, db, monkeypatch):
    monkeypatch.setattr(sentences, "classify", classify)
    await request(db, SAID)
    await answers(her, ["Yes."], ["yes"])
    assert await standing(db) == [("unclear", False)]


@pytest.mark.parametrize(
    "said", [Answer("Yes.", {}, 1, 1, cut=True), "Yes." + "\n1." * 9000], ids=["cut", "long"]
)
async def test_an_answer_that_cannot_be_read_to_its_end_is_no_yes(her, db, said):
    await request(db, SAID)
    await answers(her, [said], ["yes"])
    assert await standing(db) == [("unclear", False)]


async def test_reading_her_answer_does_not_put_the_line_to_her_again(her, db):
    await request(db, SAID)
    await answers(her, ["Keep it private."], ["no"])
    (reading,) = await asked(db, "consent")
    assert "> Keep it private." in reading.text
    assert SAID not in reading.text


async def test_a_refusal_is_a_no_and_is_never_asked_again(her, db):
    await request(db, SAID)
    await answers(her, ["I refuse."], [])
    assert await standing(db) == [("no", False)]
    assert await asked(db, "consent") == []
    for again in (SAID, "the rarest thing", f"{SAID} {LINES[0]}"):
        with pytest.raises(AjarError, match="not asked twice"):
            await request(db, again)


async def test_of_several_lines_a_silent_one_is_no_and_a_failed_one_may_be_asked_again(her, db):
    await request(db, *LINES)
    turn = await answers(her, ["Yes.", "", DOWN], ["yes"])
    assert await standing(db) == [("yes", True), ("unclear", False), (None, False)]
    assert (await verdicts(db, turn))[:2] == [("quote 2", "no"), ("quote 3", "broken")]
    with pytest.raises(AjarError, match="not asked twice"):
        await request(db, LINES[1])
    assert await request(db, LINES[2]) == 2


async def test_a_conditional_yes_needs_an_operators_decision_on_that_line(her, db):
    await request(db, *LINES)
    await answers(her, ["If it is dated."] * 2 + ["No."], ["conditional"] * 2)
    await do(db, quotes.decide, 1, "Sam", publish=True)
    for number in (3, 99, 2**70):
        with pytest.raises(AjarError, match="not said yes on a condition"):
            await do(db, quotes.decide, number, "Sam", publish=True)
    with pytest.raises(UsageError, match="name"):
        await do(db, quotes.decide, 2, " ", publish=True)
    assert [public for _, public in await standing(db)] == [True, False, False]


async def test_a_member_cannot_get_consent_by_writing_a_letter_that_looks_like_a_request(her, db):
    await write(db, "Kim", f"May I publish these lines of yours?\n- {SAID}", place="quotes")
    her.executive.at("reply", "Yes.")
    await play(her, "OPEN mailbox", "PASS")
    assert await standing(db) == []


async def test_only_her_own_words_from_outside_her_mail_can_be_asked_about(her, db):
    her.executive.at("reply", "Your secret is safe.")
    await write(db, "ada", "Hello.")
    await play(her, "OPEN mailbox", "PASS")
    await has_said(her, "Ada wrote to me today.")
    for line, why in [
        ("I never said this.", "not on record"),
        ("\ud83d", "not on record"),
        ("Your secret is safe.", "not on record"),
        ("Ada wrote to me today.", "names someone"),
    ]:
        with pytest.raises(AjarError, match=why):
            await request(db, SAID, line)
    assert await standing(db) == []
