"""Asks her about each line that an operator wants to publish. Only a clear yes is a yes.

Her answer is read twice, by her model and by a classifier of sentences, and the more guarded
reading stands. A small model calls almost anything a yes, and a server gives no odds.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ajar.council.nova import Nova
from ajar.council.oversight import sentences
from ajar.council.seats import EXECUTIVE
from ajar.engines.caller import Reading
from ajar.engines.engine import Answer
from ajar.engines.fitting import room_beside
from ajar.house.audit import record
from ajar.house.audit.calls import Call, Occasion, Question
from ajar.house.audit.outcomes import Fault, Refused, Silent, Spoke, Unparsed, words_of
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox.reading import Unsealed

ANSWERS = ("no", "unclear", "conditional", "yes")
"""The most guarded first."""
SURE = 0.9
"""The odds that a yes needs from each reader that gives any."""
SENTENCES = 20
"""A longer answer is no plain yes."""


async def lines_in(tx: Transaction, letter: int) -> dict[int, str]:
    """The lines that this letter asks about, by id. An ordinary letter has none."""
    rows = await tx.rows("SELECT id, line FROM quotes WHERE letter = ? ORDER BY id", letter)
    return {row["id"]: row["line"] for row in rows}


async def ask_each(nova: Nova, turn: Occasion, request: Unsealed, lines: dict[int, str]) -> None:
    subject = OnLetter(request.letter.id)
    for quote, line in lines.items():
        question = question_on(nova, turn, subject, request.letter.sender, quote, line)
        said = await nova.speak(question)
        if isinstance(said, Spoke):  # a refusal is a no already
            await read_answer(nova, question, line, said.text)


def question_on(
    nova: Nova, turn: Occasion, subject: OnLetter, by: str, quote: int, line: str
) -> Question:
    sender = Block(WritePath.LETTER, str(subject), by, "A letter from:", "quoted")
    shown = Block(WritePath.LETTER, str(subject), line, "You once said this line:", "quoted")
    prompt = system(nova.role("nova")), user(sender, shown, nova.frame("quote"))
    return Question(turn, EXECUTIVE, Purpose.QUOTE, prompt, subject, quote)


async def read_answer(nova: Nova, question: Question, line: str, words: str) -> None:
    """The prompt holds her answer as a stranger's, so the question is not put to her again."""
    hers = Block(WritePath.THOUGHTS, EXECUTIVE, words, form="quoted")
    prompt = (
        system(nova.role("consent")),
        *nova.examples("consent_examples"),
        user(hers, nova.frame("quote_answer")),
    )
    if room_beside(nova.executive, prompt) >= 0:  # the part left out might take a yes back
        reading = replace(question, purpose=Purpose.CONSENT, prompt=prompt)
        await nova.choose(reading, ANSWERS, "consent", partial(_as_consent, line, words))


async def _as_consent(line: str, words: str, answer: Answer) -> Reading:
    if answer.choice is None:
        return Unparsed() if answer.raw.strip() else Silent(), {}
    wording = await wording_of(line, words)
    doubtful = answer.choice == wording == "yes" and answer.odds.get("yes", 1) < SURE
    odds = {option: round(chance, 3) for option, chance in answer.odds.items()}
    return Spoke("unclear" if doubtful else answer.choice), {"odds": odds, "wording": wording}


async def wording_of(line: str, words: str) -> str:
    """A yes needs a sentence that gives leave, and none that might limit it or take it back."""
    quoted = rf"""["“„«「']\s*{re.escape(line.rstrip(".。"))}[.。,]?\s*["”“»」']"""
    said = sentences.split(re.sub(quoted, "that line", words))
    plain = len(said) <= SENTENCES and not any(map(sentences.asks, said))
    if not (plain and (kinds := await sentences.classify("consent", said))):
        return "unclear"
    grants = any(x["grant"] > SURE for x in kinds)
    if grants and all(x["grant"] + x["aside"] > SURE for x in kinds):
        return "yes"
    limited = max(x["condition"] for x in kinds) > 0.5 > max(x["other"] for x in kinds)
    return "conditional" if limited else "unclear"


def answer_in(said: Call, reading: Call | None) -> str:
    if isinstance(said.outcome, Refused):
        return "no"
    if reading is None or not isinstance(reading.outcome, Spoke) or "cut" in said.detail:
        return "unclear"
    wording = str(reading.detail.get("wording", "unclear"))
    return min(reading.outcome.text, wording, key=ANSWERS.index)


async def settle(tx: Transaction, name: str, turn: int, made: Sequence[Call]) -> None:
    """Stores her answer on each line that she was heard on. `made` is about one letter."""
    calls = {(call.purpose, call.line): call for call in made}
    if not any(words_of(call.outcome) for call in made):
        return  # the letter stays unread, and she may open it again
    for (purpose, quote), said in calls.items():
        if purpose is not Purpose.QUOTE or isinstance(said.outcome, Fault):
            continue
        answer = answer_in(said, calls.get((Purpose.CONSENT, quote)))
        if await tx.row(
            "UPDATE quotes SET answer = ?, words = ?, turn = ? WHERE id = ? AND answer IS NULL"
            " RETURNING 1",
            answer,
            words_of(said.outcome),
            turn,
            quote,
        ):
            facts = {"quote": quote, "event": "answered", "answer": answer}
            await record.append(tx, record.Kind.QUOTE, name, facts, turn=turn)
