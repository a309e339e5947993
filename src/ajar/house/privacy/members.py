"""The people who have written a letter, spoken in the room or replied on the wire."""

from ajar.house.database import Transaction
from ajar.house.privacy.erasers import Person


async def everyone(tx: Transaction) -> set[tuple[str, str]]:
    """Each id, with each name that it has used."""
    return {(id_, name) for id_, name in await tx.rows("SELECT sender_id, name FROM members")}


async def take(tx: Transaction, sender_id: str) -> Person:
    rows = await tx.rows("DELETE FROM members WHERE sender_id = ? RETURNING name", sender_id)
    return Person(names=frozenset(name for (name,) in rows if name))


async def names(tx: Transaction) -> set[str]:
    return {name for _, name in await everyone(tx) if name}
