"""From preview to draft: a card is spent first, then used once."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Literal, Protocol
from uuid import uuid4

from ajar.house.errors import AjarError
from ajar.reach.core.card import CARD_SECONDS, Card, Claim, Destination, Person, Request, Terms
from ajar.reach.core.evidence import Findings, holds_secret
from ajar.reach.core.handoff import Draft, Handoff, Reply, Stopped, TimedOut, pack
from ajar.reach.core.policy import Declaration, Scope
from ajar.reach.core.prompt import Prompt

Spent = Literal["approved", "cancelled", "expired", "changed"]

_GONE: Mapping[Spent | None, str] = {
    None: "There is no such card in this house.",
    "approved": "That card was already used.",
    "cancelled": "That card was cancelled.",
    "expired": "That card has expired.",
    "changed": "The request, model, policy or price changed after that card's preview.",
}


class Cards(Protocol):
    async def keep(self, card: Card) -> None: ...

    async def find(self, card: str) -> Claim | Spent | None: ...

    async def spend(self, card: str, person: Person, how: Spent) -> Spent | None:
        """Durable and atomic. Returns None to one caller, and how it was spent to all others."""

    async def note(
        self, card: str, person: Person, outcome: str, facts: Mapping[str, object]
    ) -> None:
        """Adds to the audit."""


class Search(Protocol):
    @property
    def declares(self) -> Declaration: ...

    async def find(self, scope: Scope, text: str, secrets: Collection[str]) -> Findings: ...

    async def digest(self, scope: Scope, path: str) -> str | None:
        """Of the file as it is now, or None if a search would no longer read it."""


class Provider(Protocol):
    @property
    def declares(self) -> Declaration: ...

    async def generate(
        self, to: Destination, prompt: Prompt, max_tokens: int, key: str | None
    ) -> Reply:
        """Makes exactly one request. Raises `Failed`."""


@dataclass(frozen=True)
class Route:
    terms: Callable[[Request], Terms]
    cards: Cards
    search: Search
    providers: Mapping[str, Provider]
    read_secrets: Callable[[], Mapping[str, str]]
    now: Callable[[], float]

    async def preview(self, person: Person, request: Request) -> Card:
        card = self._card(Claim(person.id, request, self.now() + CARD_SECONDS, uuid4().hex))
        await self.cards.keep(card)
        return card

    async def cancel(self, person: Person, card_id: str) -> None:
        await self._claim(person, card_id)
        await self._spend(person, card_id, "cancelled")

    async def approve(self, person: Person, card_id: str) -> Draft:
        card = await self._spend_as_previewed(person, card_id)
        to = card.terms.destination
        facts: dict[str, object] = {"destination": to.url, "model": card.claim.request.model}
        try:
            secrets = self.read_secrets()
            key = _key(to, secrets)
            handoff, findings = await self._gather(card, secrets.values())
            facts["digests"] = [source.sha256 for source in handoff.sources]
            # Noted first, so that a kill in mid-call leaves word of what may have left.
            await self.cards.note(card_id, person, "sending", facts)
            reply = await self.providers[to.api].generate(
                to, handoff.prompt, card.terms.max_output_tokens, key
            )
        except BaseException as error:
            await self.cards.note(card_id, person, _outcome_of(error), facts)
            raise
        draft = Draft(card, reply, handoff.sources, findings)
        if reply.usage is not None:
            facts |= asdict(reply.usage) | {"cost": draft.cost}
        await self.cards.note(card_id, person, reply.outcome, facts)
        return draft

    def _card(self, claim: Claim) -> Card:
        terms = self.terms(claim.request)
        tools = () if terms.scope is None else (self.search.declares,)
        return Card(claim, terms, (*tools, self.providers[terms.destination.api].declares))

    async def _claim(self, person: Person, card_id: str) -> Claim:
        claim = await self.cards.find(card_id)
        if not isinstance(claim, Claim):
            raise _gone(claim)
        if claim.person != person.id:
            await self.cards.note(card_id, person, "denied", {})
            raise AjarError("That card is someone else's. Only the person who asked can use it.")
        return claim

    async def _spend(self, person: Person, card_id: str, how: Spent) -> None:
        if earlier := await self.cards.spend(card_id, person, how):
            raise _gone(earlier)

    async def _spend_as_previewed(self, person: Person, card_id: str) -> Card:
        claim = await self._claim(person, card_id)
        if not claim.is_live(self.now()):
            await self._spend(person, card_id, "expired")
            raise _gone("expired")
        try:
            card = self._card(claim)
            if card.id != card_id:
                raise _gone("changed")
        except AjarError:
            await self._spend(person, card_id, "changed")
            raise
        await self._spend(person, card_id, "approved")
        return card

    async def _gather(
        self, card: Card, secrets: Collection[str]
    ) -> tuple[Handoff, Findings | None]:
        request, scope = card.claim.request, card.terms.scope
        if holds_secret(request.question, secrets):
            raise Stopped("The question holds one of the house's secrets. Nothing was sent.")
        if scope is None or request.search is None:
            return pack(card, ()), None
        findings = await self.search.find(scope, request.search, secrets)
        handoff = pack(card, findings.sendable)
        for source in handoff.sources:
            if not scope.may_send(source.path):
                raise Stopped(f"{source.path} may not be sent. Nothing was sent.")
            if await self.search.digest(scope, source.path) != source.sha256:
                raise Stopped(f"{source.path} changed after it was searched. Nothing was sent.")
        return handoff, findings


def _gone(how: Spent | None) -> AjarError:
    return AjarError(f"{_GONE[how]} Preview again for a new card.")


def _key(to: Destination, secrets: Mapping[str, str]) -> str | None:
    if to.key_name is None:
        return None
    if to.key_name not in secrets:
        raise Stopped(
            f"{to.key_name} is in neither the environment nor the house's .env. Nothing was sent."
        )
    return secrets[to.key_name]


def _outcome_of(error: BaseException) -> str:
    match error:
        case Stopped():
            return "stopped"
        case TimedOut():
            return "timed_out"
        case Exception():
            return "failed"
        case _:
            return "interrupted"
