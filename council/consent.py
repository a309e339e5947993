"""Asks her about each line that an operator wants to publish. Only a clear yes is a yes."""

from collections.abc import Sequence

from council.fitting import fitted
from council.nova import Nova, note
from council.seats import EXECUTIVE
from engines.caller import Reading
from engines.engine import Answer
from house import record
from house.calls import Call, Occasion, Question
from house.database import Transaction
from house.outcomes import Refused, Silent, Spoke, Unparsed, words_of
from house.paths import WritePath
from house.prompt import Block, assistant, system, user
from letters.reading import Unsealed

ANSWERS = ("yes", "no", "conditional", "unclear")
SURE = 0.8
"""Where the engine gives odds, a yes with less than this is unclear."""


async def lines_in(tx: Transaction, letter: int) -> dict[int, str]:
    """The lines that this letter asks about, by id. An ordinary letter has none."""
    rows = await tx.rows("SELECT id, line FROM quotes WHERE letter = ? ORDER BY id", letter)
    return {row["id"]: row["line"] for row in rows}


async def ask_each(nova: Nova, turn: Occasion, request: Unsealed, lines: dict[int, str]) -> None:
    engine, subject = nova.executive, f"letter {request.letter.id}"
    sender = Block(WritePath.LETTER, subject, request.letter.sender, "A letter from:", "quoted")
    for quote, line in lines.items():
        shown = Block(WritePath.LETTER, subject, line, "You once said this line:", "quoted")
        prompt = system(nova.role("nova")), user(sender, shown, nova.frame("quote"))
        said = await nova.speak(Question(turn, EXECUTIVE, f"quote {quote}", prompt, subject))
        if not isinstance(said, Spoke):
            continue  # a refusal is not asked about twice
        hers = fitted(engine, Block(WritePath.THOUGHTS, EXECUTIVE, said.text), engine.context // 4)
        asked = (*prompt, assistant(*hers), user(nova.frame("quote_answer")))
        if engine.weighs:
            asked = (*asked, assistant(note("My answer was:")))
        question = Question(turn, EXECUTIVE, f"consent {quote}", asked, subject)
        await nova.choose(question, ANSWERS, "consent", _as_consent)


def _as_consent(answer: Answer) -> Reading:
    if answer.choice is None:
        return Unparsed() if answer.raw.strip() else Silent(), {}
    doubtful = answer.choice == "yes" and answer.odds.get("yes", 1) < SURE
    odds = {option: round(chance, 3) for option, chance in answer.odds.items()}
    return Spoke("unclear" if doubtful else answer.choice), {"odds": odds}


async def settle(tx: Transaction, name: str, turn: int, made: Sequence[Call]) -> None:
    """Stores her answer on each line that she spoke about."""
    outcomes = {call.purpose: call.outcome for call in made}
    for purpose, said in outcomes.items():
        kind, _, quote = purpose.partition(" ")
        if kind != "quote" or (words := words_of(said)) is None:
            continue
        named = outcomes.get(f"consent {quote}")
        answer = named.text if isinstance(named, Spoke) else "unclear"
        answer = "no" if isinstance(said, Refused) else answer
        await tx.run(
            "UPDATE quotes SET answer = ?, words = ?, turn = ? WHERE id = ?",
            answer,
            words,
            turn,
            int(quote),
        )
        facts = {"quote": int(quote), "event": "answered", "answer": answer}
        await record.append(tx, record.Kind.QUOTE, name, facts, turn=turn)
