"""Erases what was deleted on Discord, and knows which stored messages still could be."""

from ajar.bot.addresses import DOOR, identifier
from ajar.bot.incoming import remarks
from ajar.house.database import Transaction
from ajar.mailbox import intake, quotations

NEWEST = 2**63 - 1

# A letter that an operator withdrew has no body, but a prompt may still hold it.
_STORED = f"""
    SELECT target AS channel, CAST(message AS INTEGER) AS id FROM letters
    WHERE door = '{DOOR}' AND message IS NOT NULL AND (state != 'withdrawn' OR shown_turn NOT NULL)
        AND letters.id NOT IN (SELECT letter FROM deleted_letters)
    UNION
    SELECT target, CAST(substr(quotations.key, {len(DOOR) + 2}) AS INTEGER) FROM quotations
    CROSS JOIN letters ON letters.id = letter WHERE text IS NOT NULL
    UNION
    SELECT CAST(channel_id AS TEXT), message_id FROM discord_remarks WHERE state = 'stored'
"""


async def newest_in_each_channel(tx: Transaction) -> list[tuple[int, int]]:
    rows = await tx.rows(f"SELECT channel, max(id) FROM ({_STORED}) GROUP BY channel")
    return [(int(channel), newest) for channel, newest in rows]


async def stored_in(tx: Transaction, channel_id: int, newest: int, limit: int = -1) -> list[int]:
    """The messages whose text is stored, from `newest` back."""
    rows = await tx.rows(
        f"SELECT id FROM ({_STORED}) WHERE channel = ? AND id <= ? ORDER BY id DESC LIMIT ?",
        str(channel_id),
        newest,
        limit,
    )
    return [id_ for (id_,) in rows]


async def erase(tx: Transaction, message_id: int) -> None:
    await intake.delete(tx, identifier(message_id))
    await quotations.delete(tx, identifier(message_id))
    await remarks.withdraw(tx, message_id)
