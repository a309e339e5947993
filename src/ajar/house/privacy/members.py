"""The people who have written a letter, spoken in the room or replied on the wire."""

from ajar.house.database import Transaction


async def everyone(tx: Transaction) -> set[tuple[str, str]]:
    """Each id, with each name that it has used. A name that is no longer stored is empty."""
    return {(id_, name) for id_, name in await tx.rows("SELECT sender_id, name FROM members")}


async def names(tx: Transaction) -> set[str]:
    return {name for _, name in await everyone(tx) if name}
