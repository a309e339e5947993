"""Asks a local model for a word on the sender's own news, before it answers their question.

Asked for both at once, a small model drops one, or tells their news as its own or as a headline.
"""

from collections.abc import Sequence

from ajar.council.mail import language
from ajar.council.mail.topics import About
from ajar.council.nova import Nova
from ajar.council.oversight import refusals
from ajar.council.seats import EXECUTIVE
from ajar.engines.engine import LIKELIEST
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.prompts.prompt import Block, system, user
from ajar.house.prompts.write_paths import WritePath


async def first_words(
    nova: Nova, turn: Occasion, subject: OnLetter, given: Sequence[Block], about: About
) -> Block | None:
    """`given` is the sender, and then their words. None if she goes no further."""
    sender, *words = given
    news = about.only(words, "Now they write:", news=True)
    prompt = (
        system(nova.role("correspondent")),
        *nova.examples("opening_examples"),
        user(
            sender,
            *news,
            *await language.in_theirs(nova, [block.text for block in words]),
        ),
    )
    said = await nova.speak(Question(turn, EXECUTIVE, Purpose.OPENING, prompt, subject), LIKELIEST)
    if (text := refusals.to_go_on_with(said)) is None:
        return None
    return Block(WritePath.NOTES, EXECUTIVE, text, from_member=True)
