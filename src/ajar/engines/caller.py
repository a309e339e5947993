"""Puts a question to a model on the record: the prompt first, then the answer or the fault."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from ajar.engines import speaking
from ajar.engines.engine import Answer, Engine, size
from ajar.engines.reasoning import spoken_part
from ajar.engines.servers.engine import ANSWER_TOKENS
from ajar.engines.tools import Step
from ajar.house.audit import alarms, calls, record, spend
from ajar.house.audit.calls import Question
from ajar.house.audit.outcomes import Fault, Outcome
from ajar.house.database import Database, Transaction
from ajar.house.settings.models import ModelSettings

Reading = tuple[Outcome, Mapping[str, object]]
"""What an answer amounts to, and any detail to keep beside it."""


@dataclass(frozen=True)
class Model:
    """A `[models.NAME]` section and the engine that runs it."""

    name: str
    settings: ModelSettings
    engine: Engine

    def price(self, prompt_tokens: float, output_tokens: int) -> float:
        read, written = self.settings.prices or (0, 0)
        return (prompt_tokens * read + output_tokens * written) / 1e6


async def call(
    db: Database,
    model: Model,
    question: Question,
    ask: Callable[[], Awaitable[Answer | Fault]],
    read: Callable[[Answer], Reading | Awaitable[Reading]],
    then: Callable[[Transaction, Answer], Awaitable[None]] | None = None,
) -> Outcome:
    """`ask` and `read` run outside any transaction. `then` is committed with the answer."""
    async with db.write() as tx:
        number = await calls.begin(tx, question, model.name)
        held_at, held = tx.now, await _hold(tx, model, question)
    started = db.clock.elapsed()
    with speaking.during(db.file, number):
        answer = held if isinstance(held, Fault) else await ask()
    seconds = round(db.clock.elapsed() - started, 2)
    reading = (answer, {}) if isinstance(answer, Fault) else read(answer)
    outcome, more = await reading if isinstance(reading, Awaitable) else reading

    async with db.write(synced=then is not None) as tx:
        if held and not isinstance(held, Fault):
            cost = 0.0
            if isinstance(answer, Answer):
                billed = answer.billed_tokens if isinstance(answer, Step) else None
                cost = model.price(billed or answer.prompt_tokens, answer.output_tokens)
            await spend.add(tx, held_at, model.name, cost - held)
        if isinstance(answer, Fault):
            return await _record_fault(tx, number, model, question, answer)
        if answer.cut and not spoken_part(answer.raw):
            fault = Fault(
                "it spent all its tokens on thinking. Turn its thinking off where it is served, "
                f"or raise models.{model.name}.context."
            )
            return await _record_fault(tx, number, model, question, fault, answer.raw)
        tokens = [answer.prompt_tokens, answer.reused_tokens, answer.output_tokens]
        cut = {"cut": "the harness's limit"} if answer.cut else {}
        await calls.end(
            tx,
            number,
            question.seat,
            outcome,
            raw=answer.raw,
            detail={"seconds": seconds, "tokens": tokens, **cut, **more},
            provenance=answer.provenance,
        )
        await alarms.clear(tx, f"model:{model.name}")
        await _check_identity(tx, model, answer)
        if then is not None:
            await then(tx, answer)
        return outcome


async def _hold(tx: Transaction, model: Model, question: Question) -> float | Fault:
    """Counts the most that the call could cost as spent, so that a kill cannot lose it."""
    if model.settings.prices is None:
        return 0.0
    prompt_tokens = size(model.engine, question.prompt)
    most = model.price(prompt_tokens, min(model.engine.context - prompt_tokens, ANSWER_TOKENS))
    ceiling = model.settings.daily_dollars
    if await spend.today(tx, model.name) + most > ceiling:
        return Fault(
            f"the call could pass today's ceiling of ${ceiling:.2f}. "
            f"Wait for midnight UTC, or raise models.{model.name}.daily_dollars."
        )
    await spend.add(tx, tx.now, model.name, most)
    return most


async def _record_fault(
    tx: Transaction,
    number: int,
    model: Model,
    question: Question,
    fault: Fault,
    raw: str | None = None,
) -> Fault:
    occasion = question.occasion
    await calls.end(
        tx, number, question.seat, fault, raw=raw or None, provenance={"model": model.name}
    )
    await record.append(
        tx,
        record.Kind.FAULT,
        record.HOUSE,
        {occasion.during: occasion.number, "seat": question.seat, "model": model.name},
        turn=occasion.number if occasion.during == "turn" else None,
        body={"cause": fault.cause},
    )
    await alarms.sound(tx, f"model:{model.name}", f"The model {model.name} failed: {fault.cause}")
    return fault


def is_named(wanted: str, reported: str) -> bool:
    """Providers answer for an alias with a dated snapshot, and Ollama adds its default tag."""
    ending = r"(-\d{4}-?\d\d-?\d\d|:latest)?"
    return bool(re.fullmatch(re.escape(wanted) + ending, reported, re.IGNORECASE))


async def _check_identity(tx: Transaction, model: Model, answer: Answer) -> None:
    wanted, reported = model.settings.name, answer.provenance.get("reported_model")
    if not (wanted and isinstance(reported, str)):
        return
    if is_named(wanted, reported):
        await alarms.clear(tx, f"wrong-model:{model.name}")
    else:
        await alarms.sound(
            tx,
            f"wrong-model:{model.name}",
            f"models.{model.name} is set to {wanted}, but its server says that it ran {reported}.",
        )
