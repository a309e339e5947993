"""The one protocol behind which every model runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol

from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.prompt import Prompt, picture_tokens

MESSAGE_TOKENS = 12
"""Allowed for the markers that a chat template puts round each message."""
TEMPLATE_TOKENS = 64
"""Allowed for what a chat template adds once."""

FIRST = ContextVar("first", default=False)


@contextmanager
def going_first() -> Iterator[None]:
    """Within it, a local model takes up this task's calls before any other prompt."""
    before = FIRST.set(True)
    try:
        yield
    finally:
        FIRST.reset(before)


@dataclass(frozen=True)
class Sampling:
    """Departures from the model's own settings."""

    warmer: float = 0.0
    presence_penalty: float = 0.0
    unlike: tuple[str, ...] = ()
    """For a local engine: earlier texts, whose phrases become less likely the longer they run."""
    one_clause: bool = False
    """For an engine that `weighs`: only the likeliest end of the clause that the prompt opens."""


LIKELIEST = Sampling(warmer=-2)


@dataclass(frozen=True)
class Answer:
    raw: str
    provenance: Mapping[str, object]
    """What really ran, as the engine knows it."""
    prompt_tokens: int
    output_tokens: int
    reused_tokens: int = 0
    cut: bool = False
    """The harness's limit ended it, and not the model."""
    choice: str | None = None
    """From `choose`: the option taken, if the output named one."""
    odds: Mapping[str, float] = field(default_factory=dict)
    """From `choose`, where the engine `weighs`: the model's probability for each option."""


class Engine(Protocol):
    """Calls made at the same time run together. A failure is returned, never raised."""

    @property
    def context(self) -> int:
        """The tokens that one prompt and its answer may have between them."""

    @property
    def weighs(self) -> bool:
        """Whether `choose` gives odds. If so, its options are words; if not, a JSON enum."""

    def count(self, text: str) -> int:
        """The tokens in `text`, or an estimate that errs high."""

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault: ...

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        """One of `options`: as the JSON property `field`, or as the start of a plain answer.

        An engine that `weighs` takes a last message from the assistant as that answer's
        opening words.
        """

    async def close(self) -> None: ...


def size(engine: Engine, prompt: Prompt) -> int:
    return TEMPLATE_TOKENS + sum(
        MESSAGE_TOKENS + engine.count(str(message)) + picture_tokens(*message.blocks)
        for message in prompt
    )
