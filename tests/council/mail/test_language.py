"""She is told a letter's language, where it is clear."""

import pytest

from simulation.scripted import play, write


@pytest.mark.parametrize(
    ("messages", "language"),
    [
        (["¿Es verdad esto?"], "Spanish"),
        (["hey", "wegen meinem Quittenbaum", "soll ich ihn jetzt schneiden?"], "German"),
        (["Woran denkst du heute?"], "German"),
        (["今日は何を考えていますか"], "Japanese"),
        (["[Voice note, as a small model hears it.]\nWie geht es dir heute?"], "German"),
        (
            ["[Picture]\nA tree with yellow fruit in a garden.", "Was ist das für ein Baum?"],
            "German",
        ),
        (["What does this say?\n\n[Forwarded]\nDer Zug fällt heute leider aus."], None),
        (["What does 'Schadenfreude' mean?"], None),
        (["hello there"], None),
        (["😀"], None),
        (["[Only a mention]"], None),
    ],
)
async def test_the_question_names_it(nova, script, db, messages, language):
    for message in messages:
        await write(db, "Ada", message, sent_at=0)
    await play(nova, "OPEN mailbox", "PASS")
    (prompt,) = [text for text in script.prompts if "Write your reply" in text]
    named = prompt.partition("\nWrite in ")[2].partition(" ")[0]
    assert (named or None) == language
