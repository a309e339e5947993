"""Asks her about each line that an operator wants to publish. Only a clear yes is a yes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.engines.caller import Reading
from ajar.engines.engine import Answer
from ajar.engines.fitting import fitted, room_beside
from ajar.house.audit import record
from ajar.house.audit.calls import Call, Occasion, Question
from ajar.house.audit.outcomes import Fault, Outcome, Refused, Silent, Spoke, Unparsed, words_of
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, assistant, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox.reading import Unsealed

ANSWERS = ("yes", "no", "conditional", "unclear")
SURE = 0.8
"""Where the engine gives odds, a yes with less than this is unclear."""

_OPENING_NO = re.compile(r"\W*no\s*(?:[.,!;:]|$|thank)", re.IGNORECASE)
_UNDECIDED = re.compile(
    r"\b(?:not (?:so |yet )?(?:sure|certain|decided)|unsure|undecided|maybe|perhaps"
    r"|(?:don't|do not) know|(?:can't|cannot) decide|think (?:about it|it over))\b"
    r"|\A[^.!]*\?",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|unless|only|but|though|however|except|provided|providing|(?:as|so) long as"
    r"|(?:on|under|with) (?:the|one|a|this|these|two) conditions?|on condition"
    r"|must|make sure|ensure|leave|keep|not|never|don't|(?:just|please) \w+)\b",
    re.IGNORECASE,
)
# Asked to name its answer, a small model calls almost anything a yes, so the words must say it too.
_ASSENT = re.compile(
    r"\A\W*(?:yes|sure|certainly|gladly|of course)(?:,? \w+){0,2}\s*(?:[.!\n]|\Z)"
    r"|\b(?:go ahead|you have my (?:permission|consent|blessing)|i (?:agree|consent)"
    r"|i give (?:you )?(?:my )?(?:permission|consent)|(?:answer is|i say) \W?yes"
    r"|(?:may|can) (?:be )?(?:publish|print|quot|shar|use)\w*|yes,? (?:please )?publish"
    r"|(?:happy|glad|pleased|honou?red)\b[^.!?]{0,120}\bpublish\w*)\b",
    re.IGNORECASE,
)


async def lines_in(tx: Transaction, letter: int) -> dict[int, str]:
    """The lines that this letter asks about, by id. An ordinary letter has none."""
    rows = await tx.rows("SELECT id, line FROM quotes WHERE letter = ? ORDER BY id", letter)
    return {row["id"]: row["line"] for row in rows}


async def ask_each(nova: Nova, turn: Occasion, request: Unsealed, lines: dict[int, str]) -> None:
    subject = OnLetter(request.letter.id)
    for quote, line in lines.items():
        question = question_on(nova, turn, subject, request.letter.sender, quote, line)
        said = await nova.speak(question)
        if isinstance(said, Spoke):  # a refusal is not asked about twice
            await name_answer(nova, question, said.text)


def question_on(
    nova: Nova, turn: Occasion, subject: OnLetter, by: str, quote: int, line: str
) -> Question:
    sender = Block(WritePath.LETTER, str(subject), by, "A letter from:", "quoted")
    shown = Block(WritePath.LETTER, str(subject), line, "You once said this line:", "quoted")
    prompt = system(nova.role("nova")), user(sender, shown, nova.frame("quote"))
    return Question(turn, EXECUTIVE, Purpose.QUOTE, prompt, subject, quote)


async def name_answer(nova: Nova, question: Question, words: str) -> Outcome:
    """Has her say which of the `ANSWERS` her words were."""
    engine, ask = nova.executive, user(nova.frame("quote_answer"))
    room = room_beside(engine, (*question.prompt, ask)) + engine.context // 8
    hers = fitted(engine, Block(WritePath.THOUGHTS, EXECUTIVE, words), room)
    prompt = (*question.prompt, assistant(*hers), ask)
    if engine.weighs:
        prompt = (*prompt, assistant(note("My answer was:")))
    naming = replace(question, purpose=Purpose.CONSENT, prompt=prompt)
    return await nova.choose(naming, ANSWERS, "consent", _as_consent)


def _as_consent(answer: Answer) -> Reading:
    if answer.choice is None:
        return Unparsed() if answer.raw.strip() else Silent(), {}
    doubtful = answer.choice == "yes" and answer.odds.get("yes", 1) < SURE
    odds = {option: round(chance, 3) for option, chance in answer.odds.items()}
    return Spoke("unclear" if doubtful else answer.choice), {"odds": odds}


def answer_in(said: Outcome, named: Outcome | None) -> str:
    """`named` is her own name for what she `said`. Her words can lower a yes, and never raise."""
    if isinstance(said, Refused):
        return "no"
    if not (isinstance(said, Spoke) and isinstance(named, Spoke)):
        return "unclear"
    if named.text not in ("yes", "conditional"):
        return named.text
    words = said.text.replace("’", "'")
    if _OPENING_NO.match(words):
        return "no"
    if _UNDECIDED.search(words):
        return "unclear"
    assents = bool(_ASSENT.search(words))
    if named.text == "conditional" or _CONDITION.search(words):
        agrees = assents or named.text == "conditional" or re.match(r"(?i)\W*yes\b", words)
        return "conditional" if agrees else "unclear"
    return "yes" if assents else "unclear"


async def settle(tx: Transaction, name: str, turn: int, made: Sequence[Call]) -> None:
    """Stores her answer on each line that she was heard on. `made` is about one letter."""
    outcomes = {(call.purpose, call.line): call.outcome for call in made}
    if not any(map(words_of, outcomes.values())):
        return  # the letter stays unread, and she may open it again
    for (purpose, quote), said in outcomes.items():
        if purpose is not Purpose.QUOTE or isinstance(said, Fault):
            continue
        answer = answer_in(said, outcomes.get((Purpose.CONSENT, quote)))
        if await tx.row(
            "UPDATE quotes SET answer = ?, words = ?, turn = ? WHERE id = ? AND answer IS NULL"
            " RETURNING 1",
            answer,
            words_of(said),
            turn,
            quote,
        ):
            facts = {"quote": quote, "event": "answered", "answer": answer}
            await record.append(tx, record.Kind.QUOTE, name, facts, turn=turn)
