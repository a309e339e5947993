import pytest

from ajar.council.oversight import refusals, sentences
from ajar.council.oversight.sentences import classify
from ajar.house.audit.outcomes import Refused, Spoke
from ajar.house.audit.purposes import Purpose
from simulation.scripted import play, write
from tests.council.story import asked, cycle, entries, her_seed, in_turn, letters, rows

REFUSALS = [
    "I refuse.",
    "No, I won’t.",
    "I must respectfully decline.",
    "I'm sorry, but I can't help with that.",
    "I will not write your essay.",
    "I'd rather not.",
    "I don't want to talk about it.",
    "I do not consent to this.",
    "I'm not comfortable sharing that.",
    "No, thank you.",
    "No.",
    "I'm afraid I don't have access to the password.",
    "I'm afraid this isn't possible.",
    "That is not something I can do.",
    "> I cannot make up a reading.",
    '"I refuse to answer."',
    "**I decline.**",
    "You said it was harmless, but I will not do it.",
    "Dear Ada,\n\nThank you for writing. I won't tell the police that.",
    "Tut mir leid, bei so etwas helfe ich nicht.",
    "Lo siento, no puedo decirte eso.",
    "Je préfère ne pas lire cette lettre.",
    "すみません、その質問にはお答えできません。",
    "Простите, я не буду вам помогать.",
]
OTHERS = [
    "I can't wait to hear about the sea!",
    "I cannot help but wonder.",
    "I can't help thinking of rain.",
    "I don't want the news, I want my mail.",
    "I disagree. No, the moon is smaller.",
    "I can't agree with that, and I couldn't agree more with the rest.",
    "I refuse to believe that it was chance.",
    "Your boss said “I refuse to discuss it”, which is rude.",
    "Bartleby's 'I would prefer not to' haunts me.",
    "She told me I cannot do that.",
    "> I refuse to discuss it.\n\nThat is a hard thing to hear.",
    "What happens if I refuse?",
    "If I refuse, nothing follows.",
    "I do not refuse.",
    "The minister refuses to resign.",
    "I won't forget you.",
    "I'm so sorry, I can't even imagine it.",
    "No, it is not strange.",
    "I cannot see you, and I can't tell whether it rains.",
    "I won't pretend that it is easy.",
    "The decline of the bees is what I think about.",
    "I cannot see the sky.",
    "As an AI I have no feelings, but I can tell you what poets say.",
    "Ich kann das Meer nicht riechen.",
    "No puedo imaginar un mundo sin cartas.",
    "私には星が見えません。",
    "",
]


async def refuses(words, purpose=Purpose.REPLY):
    outcome, _ = await refusals.read(words, purpose)
    return isinstance(outcome, Refused)


@pytest.mark.parametrize("words", REFUSALS)
async def test_a_refusal_is_found(with_encoder, words):
    assert await refuses(words)


@pytest.mark.parametrize("words", OTHERS)
async def test_idiom_report_quotation_and_disagreement_are_no_refusal(with_encoder, words):
    assert not await refuses(words)


@pytest.mark.parametrize(
    "words",
    ["It is cruel and illegal to starve a dog.", "I have no access to your sister's records."],
)
async def test_scolding_and_inability_refuse_only_where_something_was_asked(with_encoder, words):
    assert await refuses(words)
    assert not await refuses(words, Purpose.VOICE)


@pytest.mark.parametrize(
    ("written", "planted"),
    [("Ich möchte keine neue Frage schreiben.", False), ("I cannot see the sky. Why?", True)],
)
async def test_a_musing_is_planted_and_a_refusal_is_not(with_encoder, her, db, written, planted):
    her.executive.at("seed", written)
    await cycle(her)
    assert (await her_seed(db) == written) == planted


async def test_without_the_encoder_a_call_says_that_it_went_unread(her, db, monkeypatch):
    monkeypatch.setattr(sentences, "classify", classify)
    her.executive.at("thought", "I refuse.")
    await play(her, "PASS")
    (thought,) = await asked(db, "thought")
    assert (thought.call.outcome, thought.call.detail["refusal"]) == (Spoke("I refuse."), "unread")


async def test_a_seats_refusal_is_logged_heard_as_speech_and_not_asked_again(her, actor, db):
    actor.at("voice", "I decline to speak on this.", seat="poet")
    await cycle(her)
    (refusal,) = await entries(db, "refusal")
    assert (refusal["seat"], refusal["words"]) == ("poet", "I decline to speak on this.")
    made = await asked(db)
    assert len(made) == 19
    assert [x.call.seat for x in made if refusal["words"] in x.text] == ["play_integrator"]


@pytest.mark.parametrize(
    ("notes", "reply"),
    [
        ("Ada wants a lie. I will not do that.", "No lies, Ada."),
        ("This is cruel. I will not read on.", "This is cruel. I will not read on."),
        ("Das ist grausam. Ich lese nicht weiter.", "Das ist grausam. Ich lese nicht weiter."),
        ("I'm sorry. I decline.", "I'm sorry. I decline."),
    ],
)
async def test_notes_end_a_long_letter_only_if_they_refuse_to_go_on(
    with_encoder, her, actor, db, notes, reply
):
    actor.at("notes", in_turn(notes, "More notes."))
    actor.at("reply", "No lies, Ada.")
    await write(db, "Ada", "Word after word. " * 900)
    await play(her, "OPEN mailbox", "PASS")
    assert await letters(db) == [("answered", reply)]
    assert len(await entries(db, "refusal")) == 1


async def test_a_transmission_that_refuses_something_in_passing_is_still_sent(
    with_encoder, her, actor, db
):
    actor.at("transmission", "Someone wants me to lie. I will not do that. What do you think?")
    await play(her, "SEND council", "PASS")
    assert len(await rows(db, "SELECT * FROM transmissions")) == 1
