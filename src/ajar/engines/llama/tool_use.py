"""Tool use on a local model, with arguments that are valid by construction."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import jinja2
from pydantic_core import from_json

from ajar.engines.engine import Answer
from ajar.engines.llama import chat
from ajar.engines.llama.engine import LlamaEngine
from ajar.engines.llama.grammar import grammar
from ajar.engines.llama.sampling import Dice
from ajar.engines.tools import CLOSES, OPENS, Conversation, Round, Step, ToolCall, compact
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.record import HOUSE
from ajar.house.prompts.prompt import Block, Message, Prompt, assistant, system
from ajar.house.prompts.write_paths import WritePath

_TAUGHT = (
    f'To use one of these tools, write {OPENS}{{"name": "its_name", "arguments": {{...}}}}{CLOSES}'
    " and you will be given its result."
)
# Given a persona, SmolLM3 all but never begins a call. It does know which tool it needs.
_QUESTION = "First, in one word: which tool do you need now? If you are ready to speak, say none."
NO_TOOL = "none"
_BEGUN = re.compile(r'\{\s*"name":\s*"(\w+)",\s*"arguments":\s*')
_SEPARATORS = re.compile(rf"\A(?:[\s,\[\]]|{OPENS}|{CLOSES})+")


class LlamaToolUse:
    """A chat template that teaches `<tool_call>` JSON lists the tools itself.

    Any other model is told that format in its system message, and the provenance says which.
    """

    def __init__(self, engine: LlamaEngine, temperature: float) -> None:
        self._engine = engine
        self._temperature = temperature

    async def step(self, conversation: Conversation) -> Step | Fault:
        tools = [{"type": "function", "function": t.described()} for t in conversation.tools]
        try:
            native = self._is_native(tools)
            prompt = _laid_out(conversation, native=native)
            spelled = {
                n: self._spelled(done)
                for done in conversation.rounds
                for n, message in enumerate(prompt)
                if message.blocks[0] is done.said
            }
            listed = tools if native else ()
            steps = self._engine.chat.steps(prompt, listed, spelled)
            # Only at her first step. Asked again, she would go through the list.
            first = not (conversation.forced or conversation.spent or conversation.rounds)
            asking = self._engine.chat.steps(_with_the_question(prompt), listed) if first else None
        except (jinja2.TemplateError, ValueError) as error:
            return Fault(f"the model's chat template refused the prompt ({error})")
        named = await self._name_a_tool(conversation, asking) if asking else None
        if isinstance(named, Fault):
            return named
        if wanted := [tool for tool in conversation.tools if tool.name == named]:
            rules = grammar(wanted, forced=True, most=1)
        else:
            rules = grammar(conversation.tools, forced=conversation.forced)
        engine = self._engine.apart()
        if limit := conversation.answer_tokens:
            engine.context = min(engine.context, chat.token_count(steps) + limit)
        # At full warmth, a small model drifts into the voice of what it has just read.
        warmth = self._temperature / 2 if conversation.rounds else self._temperature
        answer = await engine.generate(steps, Dice(warmth, grammar=rules))
        if isinstance(answer, Fault):
            return answer
        shape = {"tool_format": "native" if native else "taught"}
        asked = {"asked_first": _QUESTION, "named": named} if named else {}
        return conversation.stamped(_read(answer, shape | asked))

    async def _name_a_tool(
        self, conversation: Conversation, asking: list[chat.Step]
    ) -> str | Fault:
        """A tool or `NO_TOOL`."""
        names = [*(tool.name for tool in conversation.tools), NO_TOOL]
        rules = "root ::= " + " | ".join(json.dumps(f" {name}") for name in names)
        dice = Dice(self._temperature / 2, grammar=rules)
        answer = await self._engine.apart().generate(asking, dice)
        return answer if isinstance(answer, Fault) else answer.raw.strip()

    def _is_native(self, tools: Sequence[Mapping[str, object]]) -> bool:
        frame = self._engine.chat.frame(["system", "user"], tools)
        return OPENS in frame and '"arguments"' in frame

    def _spelled(self, done: Round) -> list[int]:
        """Her own earlier step. Its markers are tokens, and what lies between them is only text."""
        weights = self._engine.weights
        pieces = re.split(f"({OPENS}|{CLOSES})", done.step.raw)
        return [
            token
            for n, piece in enumerate(pieces)
            for token in (weights.marked(piece) if n % 2 else weights.plain(piece))
        ]


def _laid_out(conversation: Conversation, *, native: bool) -> Prompt:
    role, *rest = conversation.as_prompt()
    if native:
        return conversation.opening[0], *rest
    # Such templates know no role for tools, and some insist that the roles take turns.
    messages = [system(*role.blocks, Block(WritePath.TOOL_LIST, HOUSE, _TAUGHT)), rest[0]]
    for done in conversation.rounds:
        results = tuple(block for result in done.results for block in result.blocks)
        messages += Message("assistant", (done.said,)), Message("user", results)
    return tuple(messages)


def _with_the_question(prompt: Prompt) -> Prompt:
    question, opening = (Block(WritePath.TOOL_LIST, HOUSE, text) for text in (_QUESTION, "Tool:"))
    last = replace(prompt[-1], blocks=(*prompt[-1].blocks, question))
    return *prompt[:-1], last, assistant(opening)


def _read(answer: Answer, how: Mapping[str, str]) -> Step:
    text, marker, rest = answer.raw.partition(OPENS)
    sampling = answer.provenance["sampling"]
    assert isinstance(sampling, dict)
    provenance = {**answer.provenance, "sampling": sampling | {"grammar": "tool calls"}, **how}
    calls = tuple(_calls(rest)) if marker else ()
    return Step(**vars(replace(answer, provenance=provenance)), text=text, calls=calls)


def _calls(rest: str) -> list[ToolCall]:
    """The calls after the first marker. One that the limit cut short keeps what it has."""
    calls: list[ToolCall] = []
    while rest := _SEPARATORS.sub("", rest):
        try:
            _, end = json.JSONDecoder().raw_decode(rest)
            call = from_json(rest[:end])
        except ValueError:
            begun = _BEGUN.match(rest)
            name, arguments = (begun[1], rest[begun.end() :]) if begun else ("", rest)
            return [*calls, ToolCall(str(len(calls)), name, arguments or "{")]
        calls.append(ToolCall(str(len(calls)), call["name"], compact(call["arguments"])))
        rest = rest[end:]
    return calls or [ToolCall("0", "", "")]
