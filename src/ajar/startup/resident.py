"""Puts a resident together, with her way to the council, which she may not import."""

from collections.abc import Sequence
from dataclasses import astuple

from ajar.council import offers, wire
from ajar.council.cycle import cycles
from ajar.council.oversight import refusals
from ajar.engines.caller import Model
from ajar.engines.loading import with_tools
from ajar.house.bell import Bell
from ajar.house.database import Database, Transaction
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.residents.resident import Cycle, Resident, templates_for


class NextDoor:
    """The council, as `residents.resident.Council` describes it."""

    async def cycles(self, tx: Transaction, limit: int) -> Sequence[Cycle]:
        return [Cycle(*astuple(cycle)) for cycle in await cycles.answered(tx, limit)]

    async def last_cycle(self, tx: Transaction) -> int:
        return await cycles.count(tx)

    async def offer(self, tx: Transaction, author: str, quote: str, question: str) -> str | None:
        verdict = await offers.draft(tx, author, quote, question)
        return verdict.why if isinstance(verdict, offers.Withheld) else None

    async def transmission(self, tx: Transaction, to: str) -> tuple[int, str] | None:
        sent = await wire.unanswered(tx, to)
        return None if sent is None else (sent.id, sent.text)

    async def answer(
        self, tx: Transaction, transmission: int, source: str, text: str, *, from_member: bool
    ) -> None:
        await wire.answer(tx, transmission, source, text, from_member=from_member)

    def refuses(self, words: str) -> bool:
        return refusals.refuses(words)


def housed(
    home: Home, settings: Settings, key: str, db: Database, model: Model, bell: Bell | None = None
) -> Resident:
    stepper, templates = with_tools(model), templates_for(home, settings, key)
    return Resident(key, home, settings, db, model, stepper, templates, NextDoor(), bell or Bell())
