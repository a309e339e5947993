"""The little that a resident can ask of the council, which she may not import."""

from collections.abc import Sequence
from dataclasses import astuple

from ajar.council import offers, wire
from ajar.council.cycle import cycles
from ajar.council.oversight import force, refusals
from ajar.house.audit.outcomes import Refused
from ajar.house.audit.purposes import Purpose
from ajar.house.database import Transaction
from ajar.residents.resident import Cycle


class CouncilForResidents:
    async def cycles(self, tx: Transaction, limit: int) -> Sequence[Cycle]:
        return [Cycle(*astuple(cycle)) for cycle in await cycles.answered(tx, limit)]

    async def last_cycle(self, tx: Transaction) -> int:
        return await cycles.count(tx)

    async def paused_by(self, tx: Transaction) -> str | None:
        return await force.paused_by(tx)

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

    async def refuses(self, words: str) -> bool:
        outcome, _ = await refusals.read(words, Purpose.STEP)
        return isinstance(outcome, Refused)
