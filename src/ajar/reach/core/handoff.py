"""What is handed to a provider under one card, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ajar.house.errors import AjarError
from ajar.reach.core.card import Card
from ajar.reach.core.evidence import MAX_EXCERPTS, Findings, Source
from ajar.reach.core.prompt import Prompt, quoted


class Stopped(AjarError):
    """The handoff ended before anything was sent."""


class Failed(AjarError):
    """The one request brought no usable reply."""


class TimedOut(Failed):
    pass


@dataclass(frozen=True)
class Handoff:
    prompt: Prompt
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Literal["finished", "cut", "refused"]
    served_by: str | None
    usage: Usage | None

    @property
    def outcome(self) -> Literal["answered", "refused", "silent"]:
        if self.ending == "refused":
            return "refused"
        return "answered" if self.text.strip() else "silent"


@dataclass(frozen=True)
class Draft:
    """For the person who asked. It is stored nowhere."""

    card: Card
    reply: Reply
    sources: tuple[Source, ...]
    findings: Findings | None

    @property
    def cost(self) -> float | None:
        """From the server's own count of tokens, if it gave one."""
        if (usage := self.reply.usage) is None:
            return None
        return self.card.terms.destination.cost(usage.input_tokens, usage.output_tokens)


def pack(card: Card, sendable: Sequence[Source]) -> Handoff:
    """As much evidence as the card's ceilings hold. Each file gets an excerpt before any gets two.

    The ceiling in characters counts labels and escapes as well as the excerpts.
    """
    question, budget = card.claim.request.question, card.max_characters
    handoff = Handoff(Prompt.of(question))
    chosen: dict[str, Source] = {}
    for count in range(1, MAX_EXCERPTS + 1):
        for source in sendable:
            trial = chosen | {source.path: replace(source, excerpts=source.excerpts[:count])}
            sources = tuple(trial.values())
            evidence = quoted(sources, budget)
            prompt = Prompt.of(question, evidence)
            if len(evidence) <= budget and card.most_cost(prompt) <= card.cost_ceiling:
                chosen, handoff = trial, Handoff(prompt, sources)
    return handoff
