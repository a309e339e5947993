"""Tool use, in one shape for every engine: a conversation goes in, and one step comes out."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

from pydantic_core import from_json

from ajar.engines.engine import Answer
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.record import HOUSE
from ajar.house.prompts.prompt import Block, Message, Prompt, system
from ajar.house.prompts.write_paths import WritePath

OPENS, CLOSES = "<tool_call>", "</tool_call>"


@dataclass(frozen=True)
class ToolSchema:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """The JSON schema of an object."""

    def described(self) -> dict[str, object]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, so they need not be JSON."""

    def __str__(self) -> str:
        return f'{OPENS}{{"name": {compact(self.name)}, "arguments": {self.arguments}}}{CLOSES}'


@dataclass(frozen=True)
class Step(Answer):
    """What a model said and the tools that it called. With no calls, the text is final."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    billed_tokens: float | None = None
    """The prompt's tokens, weighted by what a provider's cache makes each of them cost."""


@dataclass(frozen=True)
class Result:
    blocks: tuple[Block, ...]
    failed: bool = False

    def __str__(self) -> str:
        return str(Message("tool", self.blocks))


@dataclass(frozen=True)
class Round:
    step: Step
    said: Block
    """The step as the record keeps it."""
    results: tuple[Result, ...]

    def answered(self) -> Iterator[tuple[ToolCall, Result]]:
        return zip(self.step.calls, self.results, strict=True)

    def messages(self) -> Prompt:
        return Message("assistant", (self.said,)), *(
            Message("tool", result.blocks) for result in self.results
        )


@dataclass(frozen=True)
class Conversation:
    opening: Prompt
    """A system message, then one from the user."""
    tools: Sequence[ToolSchema]
    rounds: tuple[Round, ...] = ()
    spent: bool = False
    """The wake began with no tool steps left."""
    forced: bool = False
    """Every step must call a tool. Only a probe's control arm sets it."""
    answer_tokens: int | None = None
    """A probe's limit on each step."""

    def as_prompt(self) -> Prompt:
        """All that the model is given, as blocks: for the record, and to measure its size."""
        listed = "\n".join(compact(tool.described()) for tool in self.tools)
        role, *rest = self.opening
        return (
            system(*role.blocks, Block(WritePath.TOOL_LIST, HOUSE, listed)),
            *rest,
            *(message for done in self.rounds for message in done.messages()),
        )

    def stamped(self, step: Step) -> Step:
        """`step`, with the shape that it was really asked in among its provenance."""
        shape = "forced" if self.forced else "natural"
        return replace(step, provenance={**step.provenance, "wake_shape": shape})


@runtime_checkable
class ToolEngine(Protocol):
    async def step(self, conversation: Conversation) -> Step | Fault: ...


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def is_object(text: str) -> bool:
    try:
        return isinstance(from_json(text, allow_inf_nan=False), dict)
    except ValueError:
        return False
