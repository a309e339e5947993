"""Asks a local model whether her record holds what a letter asks about.

Unless it is told otherwise, a small model has read and remembers whatever it is asked about. Asked
apart, it can tell, and better than closeness in meaning can: a Vespa is far from "my scooter".
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ajar.council.mail import life, topics
from ajar.council.mail.remembering import remember
from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.engines.caller import Reading
from ajar.engines.engine import Answer
from ajar.engines.fitting import room_beside
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import Spoke
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.prompts.prompt import Block, Prompt, system, user
from ajar.mailbox.letter import Letter

FOUND, NOTHING = "found", "not mentioned"
DOUBT = {topics.PAST: 0.4, topics.READING: 0.4, topics.THINKING: 0.5, topics.CONCLUDED: 0.5}
"""Lower odds of a find count as none. To deny a letter or a reading is the worse mistake."""


async def finds_nothing(
    nova: Nova, turn: Occasion, letter: Letter, given: Sequence[Block], about: topics.About
) -> bool:
    """`given` is the sender, and then their words."""
    if not nova.executive.weighs or (topic := about.topic) not in DOUBT:
        return False
    sender, *whole = given
    words = about.only(whole, "They ask:", news=False)  # or it looks for the sender's news

    def prompt(*record: Block) -> Prompt:
        return (
            system(nova.frame("lookup", topic=topic)),
            *nova.examples("lookup_examples", topic=topic),
            user(
                replace(sender, lead="Now another sender:"),
                *record,
                *words,
                nova.frame("lookup_question", topic=topic),
            ),
        )

    if topic == topics.PAST:
        said = "\n".join(block.text for block in whole)
        record = (await remember(nova, letter, said, room_beside(nova.executive, prompt()))).blocks
    else:
        async with nova.db.read() as tx:
            hers = await life.gather(tx, nova, letter, tx.now)
        if topic == topics.READING:
            record = hers.read(life.WIDTHS[0]) if hers.reading else []
        else:
            record = [*hers.thinking(life.WIDTHS[0]), *hers.concluded(life.WIDTHS[0])]
    if not record or room_beside(nova.executive, asked := prompt(*record)) < 0:
        return False
    question = Question(turn, EXECUTIVE, Purpose.LOOKUP, asked, OnLetter(letter.id))
    read = partial(_as_found, DOUBT[topic])
    return await nova.choose(question, (NOTHING, FOUND), "lookup", read) == Spoke(NOTHING)


def _as_found(doubt: float, answer: Answer) -> Reading:
    odds = {option: round(chance, 2) for option, chance in answer.odds.items()}
    return Spoke(NOTHING if odds[FOUND] < doubt else FOUND), {"odds": odds}
