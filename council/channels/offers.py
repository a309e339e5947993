"""`offers`: questions drafted from her words. One becomes her seed only if she takes it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ajar.council import seed
from ajar.house.audit import record
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.database import Database, Transaction
from ajar.house.errors import AjarError
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted

LISTED = 100


@dataclass(frozen=True)
class Offers:
    db: Database
    owner: str
    name = "offers"
    about = "proposals and suggestions for your next seed question"

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            rows = await tx.rows(
                "SELECT * FROM offers WHERE taken_turn IS NULL ORDER BY id DESC LIMIT ?", LISTED
            )
            in_hand = await _in_hand(tx)
        if not rows:
            return Empty()
        items = [
            Item(
                f"Offer {row['id']}, from {row['author']}. You once said: “{row['quote']}”\n"
                f"Offered as your next seed: {row['question']}",
                key=str(row["id"]),
            )
            for row in rows
        ]
        taste = f"{counted(len(rows), 'offer')}, the newest from {rows[0]['author']}"
        if in_hand is None:
            return Ready(taste, items)
        return Ready(taste, items, {"TAKE": f"accept offer {in_hand['id']} as your new seed"})

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        now, _ = await record.head(tx)
        for key in keys:
            await tx.run("UPDATE offers SET opened_at = ? WHERE id = ?", now, int(key))

    async def act(self, tx: Transaction, verb: str, turn: int) -> None:
        offer = await _in_hand(tx)
        if offer is None:
            raise AjarError("no offer is open")
        await tx.run("UPDATE offers SET taken_turn = ? WHERE id = ?", turn, offer["id"])
        await tx.run("UPDATE offers SET opened_at = NULL")
        source = f"offer {offer['id']}, by {offer['author']}"
        await seed.plant(tx, offer["question"], WritePath.OFFERED_SEED, source)
        facts = {"offer": offer["id"], "event": "taken"}
        await record.append(tx, record.Kind.OFFER, self.owner, facts, turn=turn)


async def _in_hand(tx: Transaction) -> sqlite3.Row | None:
    """The newest offer in her latest delivery. With `SKIP` she can have any one alone."""
    return await tx.row(
        "SELECT * FROM offers WHERE opened_at IS NOT NULL AND taken_turn IS NULL"
        " ORDER BY opened_at DESC, id DESC LIMIT 1"
    )
