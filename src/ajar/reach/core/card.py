"""The card: all that one approval covers, named by a digest of exactly that."""

import hashlib
import json
from dataclasses import astuple, dataclass

from ajar.house.errors import AjarError, UsageError
from ajar.reach.core.policy import NEVER_GRANTED, Declaration, Power, Scope
from ajar.reach.core.prompt import BYTES_PER_TOKEN, Prompt

CARD_SECONDS = 300
MAX_TEXT_CHARACTERS = 2000
_MOST_BYTES_PER_CHARACTER = 4


@dataclass(frozen=True)
class Person:
    id: str
    """Such as `discord:1234`. A card is bound to it."""
    name: str


@dataclass(frozen=True)
class Request:
    model: str
    question: str
    search: str | None
    """None unless evidence was asked for."""

    @classmethod
    def of(
        cls, model: str, question: str, *, evidence: bool = False, search: str | None = None
    ) -> "Request":
        question = _checked("question", question).strip()
        if not evidence:
            if search is not None:
                raise UsageError("A search needs evidence, which is off unless you turn it on.")
            return cls(model, question, None)
        return cls(model, question, question if search is None else _checked("search", search))


@dataclass(frozen=True)
class Claim:
    """What is stored between a preview and its approval."""

    person: str
    request: Request
    expires_at: float
    salt: str

    def is_live(self, now: float) -> bool:
        """A clock that was set back does not lengthen a card's life."""
        return self.expires_at - CARD_SECONDS <= now < self.expires_at


@dataclass(frozen=True)
class Destination:
    api: str
    url: str
    name: str | None
    key_name: str | None
    timeout_seconds: float
    input_price: float
    output_price: float

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


@dataclass(frozen=True)
class Terms:
    """What the settings say about one request."""

    destination: Destination
    scope: Scope | None
    max_output_tokens: int
    max_cost: float


@dataclass(frozen=True)
class Card:
    """It cannot be made for a request that the terms do not allow."""

    claim: Claim
    terms: Terms
    parts: tuple[Declaration, ...]

    def __post_init__(self) -> None:
        for part in self.parts:
            if excess := [power for power in part.can if power in NEVER_GRANTED]:
                raise AjarError(f"Reach grants no {excess[0]}, which {part.name} declares.")
        cost = max(self.estimated_cost, self.most_cost(self._bare))
        if cost > self.terms.max_cost:
            raise AjarError(
                f"This could cost {dollars(cost)}, and reach.max_cost is"
                f" {dollars(self.terms.max_cost)}. Raise it, or lower reach.max_output_tokens"
                " or reach.max_characters."
            )

    @property
    def id(self) -> str:
        """Anything changed since the preview gives another id, and so another card."""
        return sha256(json.dumps(astuple(self)).encode())[:20]

    @property
    def lacks(self) -> tuple[Power, ...]:
        return tuple(p for p in Power if all(p in part.cannot for part in self.parts))

    @property
    def searches(self) -> int:
        return 0 if self.terms.scope is None else 1

    @property
    def max_characters(self) -> int:
        return 0 if self.terms.scope is None else self.terms.scope.max_characters

    @property
    def estimated_input_tokens(self) -> int:
        return self._bare.estimated_tokens + self.max_characters // BYTES_PER_TOKEN

    @property
    def estimated_cost(self) -> float:
        return self._cost(self.estimated_input_tokens)

    @property
    def cost_ceiling(self) -> float:
        tokens = self._bare.most_tokens + self.max_characters * _MOST_BYTES_PER_CHARACTER
        return min(self._cost(tokens), self.terms.max_cost)

    def most_cost(self, prompt: Prompt) -> float:
        return self._cost(prompt.most_tokens)

    @property
    def _bare(self) -> Prompt:
        return Prompt.of(self.claim.request.question)

    def _cost(self, input_tokens: int) -> float:
        return self.terms.destination.cost(input_tokens, self.terms.max_output_tokens)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def dollars(amount: float) -> str:
    return f"${amount:,.4f}"


def _checked(what: str, text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UsageError(
            f"The {what} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}."
        )
    if not text.strip():
        raise UsageError(f"The {what} is empty.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UsageError(f"The {what} is not UTF-8 text.") from None
    return text.replace("\r\n", "\n")
