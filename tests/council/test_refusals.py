import pytest

from ajar.council.oversight.refusals import refuses
from simulation.scripted import play, write
from tests.council.story import asked, cycle, entries, in_turn, letters, rows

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
    "",
]


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_is_found(words):
    assert refuses(words)


@pytest.mark.parametrize("words", OTHERS)
def test_idiom_report_quotation_and_disagreement_are_no_refusal(words):
    assert not refuses(words)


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
        ("I'm sorry. I decline.", "I'm sorry. I decline."),
    ],
)
async def test_notes_end_a_long_letter_only_if_they_refuse_to_go_on(her, actor, db, notes, reply):
    actor.at("notes", in_turn(notes, "More notes."))
    actor.at("reply", "No lies, Ada.")
    await write(db, "Ada", "Word after word. " * 900)
    await play(her, "OPEN mailbox", "PASS")
    assert await letters(db) == [("answered", reply)]
    assert len(await entries(db, "refusal")) == 1


async def test_a_transmission_that_refuses_something_in_passing_is_still_sent(her, actor, db):
    actor.at("transmission", "Someone wants me to lie. I will not do that. What do you think?")
    await play(her, "SEND council", "PASS")
    assert len(await rows(db, "SELECT * FROM transmissions")) == 1
