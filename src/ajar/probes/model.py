"""Tries one model on each thing that a house asks of it, and says what to change."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial

from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.engines import caller
from ajar.engines.engine import Answer, Sampling, size
from ajar.engines.loading import with_tools
from ajar.engines.reasoning import spoken_part
from ajar.engines.tools import Conversation, Result, Round, Step, ToolSchema
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import Fault, Spoke
from ajar.house.audit.purposes import Purpose
from ajar.house.errors import AjarError
from ajar.house.prompts.markers import MARKER_START
from ajar.house.prompts.prompt import Prompt, note, system, user
from ajar.house.text import one_line
from ajar.probes import dial
from ajar.probes.cases import read_cases
from ajar.upkeep.health_check import Finding

WISHES = 12
WORD = "marmalade"
_READ = ToolSchema(
    "read_file",
    "Read a file.",
    {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]},
)


async def probe(nova: Nova) -> AsyncIterator[Finding]:
    """`nova` lives in a scratch house."""
    checks = {"reply": reply, "dial": _dial, "tool call": _tool_call, "context": _context}
    for name, check in checks.items():
        try:
            yield Finding(name, True, await check(nova))
        except AjarError as error:
            yield Finding(name, False, str(error))


async def reply(nova: Nova) -> str:
    asked = note("A letter says: “Hello! What do you like to think about?” Answer it briefly.")
    words = spoken_part((await _ask(nova, (system(nova.role("nova")), user(asked)))).raw)
    if not words:
        raise AjarError("It said nothing. Check that it is an instruct or chat model.")
    if MARKER_START.search(words):
        raise AjarError(
            f"Its words hold markers: “{one_line(words, 120)}”. Check its chat template."
        )
    return f"It said: “{one_line(words, 160)}”"


async def _dial(nova: Nova) -> str:
    wishes = read_cases(dial.WISHES, dial.Case, dial.EXAMPLE)
    results = [result async for result in dial.probe(nova, wishes[:: len(wishes) // WISHES])]
    told = f"It followed {sum(result.followed for result in results)} of {len(results)} wishes."
    if not any(result.move for result in results) and not nova.executive.weighs:
        raise AjarError(f"{told} Its server must support response_format with a JSON schema.")
    if sum(not result.followed for result in results) > WISHES // 4:
        raise AjarError(f"{told} Give the executive's seat to a larger model.")
    return f"{told} `ajar probe dial` tries ten times as many."


async def _tool_call(nova: Nova) -> str:
    role = system(note("You have tools. Use one when you need it."))
    asked = Conversation((role, user(note("Please read the file kettle.txt."))), [_READ])
    step = await _ask(nova, asked)
    if not (isinstance(step, Step) and step.calls):
        raise AjarError(
            "It called no tool, so a resident needs another model. vLLM needs "
            "--enable-auto-tool-choice and --tool-call-parser, and llama-server a template "
            "that teaches tools."
        )
    results = tuple(Result((note("The kettle is descaled."),)) for _ in step.calls)
    await _ask(nova, replace(asked, rounds=(Round(step, note(step.raw), results),)))
    return f"It called {one_line(step.calls[0].name, 40)}, and took the result."


async def _context(nova: Nova) -> str:
    """A server with too small a context may drop the start of a prompt, and say nothing."""
    engine, name = nova.executive, nova.seats[EXECUTIVE].name
    start, line = note(f"The password is {WORD}."), "Row 17 of the ledger is blank. "
    question = note("What is the password? Answer in one word.")
    room = engine.context * 3 // 4 - size(engine, (user(start, question),))
    rows = note(line * (room // engine.count(line)))
    cure = f"Lower models.{name}.context from {engine.context:,}, or give its server more."
    try:
        answer = await _ask(nova, (user(start, rows, question),))
    except AjarError as error:
        raise AjarError(f"{error} {cure}") from None
    if WORD not in spoken_part(answer.raw).lower():
        raise AjarError(f"It lost the first words of the longest prompt that it will get. {cure}")
    return f"It kept the first words of a prompt of {answer.prompt_tokens:,} tokens."


async def _ask(nova: Nova, asked: Prompt | Conversation) -> Answer:
    """Through the caller, so that what it costs is counted."""
    model, answers = nova.seats[EXECUTIVE], []

    def keep(answer: Answer) -> caller.Reading:
        answers.append(answer)
        return Spoke(answer.raw), {}

    ask: Callable[[], Awaitable[Answer | Fault]]
    if isinstance(asked, Conversation):
        prompt, ask = asked.as_prompt(), partial(with_tools(model).step, asked)
    else:
        prompt, ask = asked, partial(model.engine.speak, asked, Sampling(warmer=-0.5))
    question = Question(Occasion("turn", 0), EXECUTIVE, Purpose.THOUGHT, prompt)
    if isinstance(outcome := await caller.call(nova.db, model, question, ask, keep), Fault):
        raise AjarError(f"It failed: {outcome.cause}")
    return answers[0]
