"""Keeps cards in the database, where any process can spend one, and writes their audit."""

import re
from collections.abc import Mapping

from pydantic import TypeAdapter

from ajar.house.audit import record
from ajar.house.database import Database, Transaction
from ajar.reach.core.card import Card, Claim, Person
from ajar.reach.core.route import Spent

_CLAIM = TypeAdapter(Claim)


class StoredCards:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def keep(self, card: Card) -> None:
        async with self._db.write() as tx:
            await expire(tx)
            await tx.run(
                "INSERT INTO reach_cards (id, expires_at, claim) VALUES (?, ?, ?)",
                card.id,
                card.claim.expires_at,
                _CLAIM.dump_json(card.claim).decode(),
            )

    async def find(self, card: str) -> Claim | Spent | None:
        if not re.fullmatch("[0-9a-f]+", card):
            return None
        async with self._db.read() as tx:
            row = await tx.row("SELECT claim, spent_as FROM reach_cards WHERE id = ?", card)
        if row is None:
            return None
        spent: Spent | None = row["spent_as"]
        return spent or _CLAIM.validate_json(row["claim"])

    async def spend(self, card: str, person: Person, how: Spent) -> Spent | None:
        async with self._db.write() as tx:
            earlier: Spent | None = await tx.value(
                "SELECT spent_as FROM reach_cards WHERE id = ?", card
            )
            if earlier is None:
                await tx.run(
                    "UPDATE reach_cards SET claim = NULL, spent_as = ? WHERE id = ?", how, card
                )
                await _append(tx, card, person, how, {})
        return earlier

    async def note(
        self, card: str, person: Person, outcome: str, facts: Mapping[str, object]
    ) -> None:
        async with self._db.write() as tx:
            await _append(tx, card, person, outcome, facts)


async def expire(tx: Transaction) -> None:
    """Erases the questions on cards that nobody used in time."""
    await tx.run(
        "UPDATE reach_cards SET claim = NULL, spent_as = 'expired'"
        " WHERE spent_as IS NULL AND expires_at <= ?",
        tx.now,
    )


async def _append(
    tx: Transaction, card: str, person: Person, outcome: str, facts: Mapping[str, object]
) -> None:
    await record.append(
        tx,
        record.Kind.REACH,
        "operator",
        {"card": card, "outcome": outcome, **facts},
        body={"by": person.name, "by_id": person.id},
    )
