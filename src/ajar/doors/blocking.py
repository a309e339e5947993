"""An operator shuts every door to one sender, or opens them again, on the record."""

from ajar.council import wire
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.errors import UsageError
from ajar.house.text import one_line
from ajar.mailbox import intake
from ajar.residents import room

NONE = "Nobody is blocked."


async def block(tx: Transaction, sender_id: str, by: str, *, blocked: bool) -> None:
    """Their waiting letters stay. What they left in the room or sealed on the wire goes."""
    if not (by := one_line(by, 80)):
        raise UsageError("A block needs the name of who does it. Nothing was changed.")
    if await intake.is_blocked(tx, sender_id) == blocked:
        return
    facts = {"event": "blocked" if blocked else "lifted"}
    entry = await record.append(tx, record.Kind.BLOCK, by, facts, body={"sender": sender_id})
    await tx.run(
        "INSERT INTO senders (id, blocked, block_entry) VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET blocked = ?2, block_entry = ?3",
        sender_id,
        blocked,
        entry,
    )
    for (key,) in await tx.rows(
        "SELECT key FROM room_messages WHERE sender_id = ?1"
        " UNION SELECT key FROM returns WHERE sender_id = ?1",
        sender_id if blocked else None,
    ):
        await room.withdraw(tx, key)
        await wire.withdraw(tx, key)


async def listed(tx: Transaction) -> list[dict[str, str | None]]:
    """Oldest first. A block that an earlier version made has no date and no operator."""
    rows = await tx.rows(
        "SELECT id AS sender_id, (SELECT max(name) FROM members WHERE sender_id = id) AS name,"
        " at, actor AS by FROM senders LEFT JOIN packed_record ON seq = block_entry"
        " WHERE blocked ORDER BY block_entry"
    )
    return [dict(row) for row in rows]
