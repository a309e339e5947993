"""The steps of a wake: her model is asked, and its calls are run, until it calls no tool."""

import re
from dataclasses import replace
from functools import partial

from ajar.engines import caller
from ajar.engines.caller import Reading
from ajar.engines.engine import MESSAGE_TOKENS, Answer, size
from ajar.engines.fitting import NOTE_TOKENS, Space, fitted
from ajar.engines.reasoning import spoken_part
from ajar.engines.tools import OPENS, Conversation, Round, Step
from ajar.house.audit.calls import Question
from ajar.house.audit.outcomes import Spoke, Unparsed
from ajar.house.audit.purposes import Purpose
from ajar.house.prompts.prompt import Block, cost, note
from ajar.house.prompts.write_paths import WritePath
from ajar.residents import wakes
from ajar.residents.resident import Resident
from ajar.residents.tools import toolbox
from ajar.residents.wakes import Wake

RESULT_TOKENS = MESSAGE_TOKENS + NOTE_TOKENS
"""Kept free for each call, for a short result or an error."""

_ADDRESSED = WritePath.OPERATOR_WORDS, WritePath.RESIDENT_MESSAGE
# What a server leaves in the text when it does not parse its model's calls.
_STRAY_CALL = re.compile(
    rf"{OPENS}|\[TOOL_CALLS\]|\A[`\w]*\s*\[?\s*\{{\s*[\"']name[\"']\s*:.*(arguments|parameters)",
    re.DOTALL,
)


async def take_steps(her: Resident, wake: Wake, talk: Conversation, allowed: int) -> str | None:
    """Returns what she had said along the way, if a ceiling stopped her."""
    engine, talk = her.model.engine, replace(talk, spent=allowed == 0)
    while not await _paused(her) and (step := await _calling(her, wake, talk)):
        if await _paused(her):
            break
        warned = allowed == 0 and bool(talk.rounds)
        talk = replace(talk, rounds=(*talk.rounds, await _round(her, wake, talk, step, allowed)))
        allowed = max(allowed - len(step.calls), 0)
        if warned or size(engine, talk.as_prompt()) > engine.context * 15 // 16:
            along_the_way = (spoken_part(done.step.text) for done in talk.rounds)
            return "\n\n".join(dict.fromkeys(filter(None, along_the_way)))
    return None


async def _paused(her: Resident) -> bool:
    async with her.db.read() as tx:
        return await her.council.paused_by(tx) is not None


async def _calling(her: Resident, wake: Wake, talk: Conversation) -> Step | None:
    """Puts her next step on the record, and returns it if it calls a tool."""
    calling: list[Step] = []

    async def read(step: Answer) -> Reading:
        assert isinstance(step, Step)
        if step.calls:
            calling.append(step)
            return Spoke(_written(step)), {"tool_calls": len(step.calls)}
        words = spoken_part(step.text)
        return Unparsed() if _STRAY_CALL.search(words) else await her.outcome(words), {}

    question = Question(wake.occasion, her.name, Purpose.STEP, talk.as_prompt())
    await caller.call(her.db, her.model, question, partial(her.stepper.step, talk), read)
    return next(iter(calling), None)


async def _round(her: Resident, wake: Wake, talk: Conversation, step: Step, allowed: int) -> Round:
    engine, results = her.model.engine, []
    async with her.db.read() as tx:
        heard = await wakes.heard_member(tx, wake)
    said = Block(WritePath.RESIDENT_STEP, her.name, _written(step), from_member=heard)
    told = [note("You have no more tool steps in this wake.")] if allowed <= len(step.calls) else []
    if her.model.settings.local:  # given a bare result, a small model loses the thread
        asked = [block for block in talk.opening[-1].blocks if block.path in _ADDRESSED]
        used = [call.name for call in step.calls]
        if asked and "read_cycles" in used:  # or she answers the cycle's question, as Nova
            told += fitted(engine, asked[-1], engine.context // 16)
        told.append(her.frame("after_tools", asked=bool(asked), used=used))
    free = engine.context * 7 // 8 - size(engine, talk.as_prompt()) - cost(engine, said, *told)
    free -= RESULT_TOKENS * len(step.calls)
    for call in step.calls[:allowed]:
        space = Space(engine, min(free, engine.context // 4))
        results.append(await toolbox.run(her, wake, call, space))
        free -= max(cost(engine, *results[-1].blocks) - NOTE_TOKENS, 0)
    results += [toolbox.failure("Not run: you have no tool steps left.")] * len(
        step.calls[allowed:]
    )
    results[-1] = replace(results[-1], blocks=(*results[-1].blocks, *told))
    return Round(step, said, tuple(results))


def _written(step: Step) -> str:
    return "\n".join(filter(None, [spoken_part(step.text), *map(str, step.calls)]))
