"""When two of the council's recent cycles are alike, a resident drafts it a new question."""

import re
from collections.abc import Sequence
from functools import partial

from ajar.engines import caller
from ajar.engines.caller import Reading
from ajar.engines.engine import Answer, Sampling
from ajar.engines.fitting import Space
from ajar.engines.reasoning import spoken_part
from ajar.house.audit.calls import Question
from ajar.house.audit.outcomes import Outcome, Refused, Silent, Spoke
from ajar.house.audit.purposes import OnCycle, Purpose
from ajar.house.database import Transaction
from ajar.house.likeness import alike, likeness
from ajar.house.prompts.prompt import Block, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import head
from ajar.residents import memory
from ajar.residents.resident import Cycle, Resident
from ajar.residents.wakes import Wake

RECENT = 4
QUOTE_CHARACTERS = 300
QUOTE_WORDS = 4

_SENTENCE_END = re.compile(r"(?<=[.!?])[\"'”’*]*\s+|\n")


def loop_in(cycles: Sequence[Cycle]) -> tuple[Cycle, Cycle] | None:
    """The newest cycle whose answer is like an earlier one's, and that earlier one."""
    pairs = ((new, old) for n, new in enumerate(cycles) for old in cycles[n + 1 :])
    return next(((new, old) for new, old in pairs if alike(new.answer, old.answer)), None)


def refrain(new: str, old: str) -> str:
    """The sentence of `new` that comes closest to one in `old`, word for word."""
    earlier = _SENTENCE_END.split(old)
    sentences = [s for s in _SENTENCE_END.split(new) if len(s.split()) >= QUOTE_WORDS] or [new]
    best = max(sentences, key=lambda s: (max(likeness(s, e) for e in earlier), len(s)))
    return head(best, lambda text: len(text) <= QUOTE_CHARACTERS).strip()


def question_in(words: str) -> str | None:
    """Her last question, less any preamble, and the marks that she put round it."""
    asked = [s.strip(" \"'“”*>") for s in re.split(rf"{_SENTENCE_END.pattern}|:\s+", words)]
    return next((sentence for sentence in reversed(asked) if sentence.endswith("?")), None)


async def watch(resident: Resident, wake: Wake) -> None:
    """A call of its own, before the wake's steps, so that no member's words are in view."""
    if not resident.section.loop_watch or COUNCIL not in resident.section.may_read:
        return
    council = resident.settings.council.name
    async with resident.db.write() as tx:
        loop = loop_in(await resident.council.cycles(tx, RECENT))
        if loop is None or loop[0].id <= (await tx.value("SELECT max(cycle) FROM loops") or 0):
            return
        new, old = loop
        await tx.run("INSERT INTO loops VALUES (?, ?)", new.id, wake.id)
        await memory.log_reading(tx, resident.name, council, "cycles")

    engine, quote = resident.model.engine, refrain(new.answer, old.answer)

    def shown(text: str, lead: str) -> Block:
        return Block(WritePath.LOOP_WATCH, f"cycle {new.id}", text, lead, "quoted")

    space = Space(engine, min(engine.context // 4, 1000))
    prompt = (
        system(resident.role()),
        user(
            *space.fitted(shown(new.seed, f"{council} asked herself:"), space.tokens // 3),
            *space.fitted(shown(new.answer, "She answered:")),
            shown(quote, f"She keeps saying this, in cycles {old.id} and {new.id}:"),
            resident.frame("loop"),
        ),
    )

    outcome: Outcome = Silent()

    async def read(answer: Answer) -> Reading:
        nonlocal outcome
        outcome = await resident.outcome(spoken_part(answer.raw))
        return outcome, {}

    async def draft(tx: Transaction, _: Answer) -> None:
        match outcome:
            case Refused(text=words):
                await resident.refused(tx, wake.id, Purpose.LOOP_WATCH, words)
            case Spoke(text=words) if question := question_in(words):
                await resident.council.offer(tx, resident.name, quote, question)

    question = Question(wake.occasion, resident.name, Purpose.LOOP_WATCH, prompt, OnCycle(new.id))
    ask = partial(engine.speak, prompt, Sampling())
    await caller.call(resident.db, resident.model, question, ask, read, draft)
