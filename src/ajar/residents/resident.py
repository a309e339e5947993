"""What a resident is made of, and the little that she can ask of the council."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from ajar.engines.caller import Model
from ajar.engines.tools import ToolEngine
from ajar.house.audit import record
from ajar.house.audit.outcomes import Outcome, Refused, Silent, Spoke
from ajar.house.audit.purposes import Purpose
from ajar.house.bell import Bell
from ajar.house.database import Database, Transaction
from ajar.house.home import Home
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.templates import Templates
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings
from ajar.house.settings.residents import COUNCIL, ResidentSettings

if TYPE_CHECKING:
    from ajar.residents.tools.tool import Tool


@dataclass(frozen=True)
class Cycle:
    id: int
    at: float
    seed: str
    answer: str


class Council(Protocol):
    """Nothing here reads mail, or writes a seed, a mute or a dial."""

    async def cycles(self, tx: Transaction, limit: int) -> Sequence[Cycle]:
        """Newest first."""

    async def last_cycle(self, tx: Transaction) -> int: ...

    async def paused_by(self, tx: Transaction) -> str | None: ...

    async def offer(self, tx: Transaction, author: str, quote: str, question: str) -> str | None:
        """Why the draft was withheld, if it was."""

    async def transmission(self, tx: Transaction, to: str) -> tuple[int, str] | None:
        """The id and text of what waits on the wire for this resident's answer."""

    async def answer(
        self, tx: Transaction, transmission: int, source: str, text: str, *, from_member: bool
    ) -> None: ...

    async def refuses(self, words: str) -> bool: ...


@dataclass(frozen=True)
class Resident:
    key: str
    """The name of her section."""
    home: Home
    settings: Settings
    db: Database
    """Never opened as Nova's, so the database refuses her any write to Nova's state."""
    model: Model
    stepper: ToolEngine
    templates: Templates
    council: Council
    tools: Sequence["Tool"]
    """All that the house has. Each says whether she is offered it."""
    bell: Bell = field(default_factory=Bell)
    """Rung when there may be something to post."""

    @property
    def name(self) -> str:
        return self.settings.name_of(self.key)

    @property
    def section(self) -> ResidentSettings:
        return self.settings.residents[self.key]

    def others(self, among: Collection[str]) -> dict[str, str]:
        """Their sections' names, by what they are called."""
        keys = [key for key in (COUNCIL, *self.settings.residents) if key != self.key]
        return {self.settings.name_of(key): key for key in keys if key in among}

    async def outcome(self, words: str) -> Outcome:
        if not words:
            return Silent()
        return Refused(words) if await self.council.refuses(words) else Spoke(words)

    async def refused(self, tx: Transaction, wake: int, purpose: Purpose, words: str) -> None:
        facts = {"wake": wake, "seat": self.name, "purpose": purpose}
        await record.append(tx, record.Kind.REFUSAL, self.name, facts, body={"words": words})

    def frame(self, template: str, **values: object) -> Block:
        return Block(WritePath.FRAME, f"template {template}", self.templates(template, **values))

    def role(self) -> Block:
        text = f"{self.templates('role')}\n\n{self.section.about}".strip()
        return Block(WritePath.ROLE, "template role", text)


def templates_for(home: Home, settings: Settings, key: str) -> Templates:
    section = settings.residents[key]
    return Templates(
        home,
        "residents",
        name=settings.name_of(key),
        role=section.role,
        room=section.room,
        council=settings.council.name,
    )
