"""What the bot must remember to find what it missed: how far it has read, and its DM channels."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ajar.house.database import Transaction

# An id holds milliseconds above its low 22 bits. Discord delivers ids a little out of order.
_MARGIN = 60_000 << 22


@dataclass(frozen=True)
class Bookmark:
    began: int
    handled: int
    guild_id: int | None = None
    """The server that the house has served so far."""

    @property
    def unsure_after(self) -> int:
        """Any message with a higher id may have been missed."""
        return max(self.began, self.handled - _MARGIN)


async def find(tx: Transaction) -> Bookmark | None:
    row = await tx.row("SELECT began, handled, guild_id FROM discord_bookmark")
    return None if row is None else Bookmark(*row)


async def begin(tx: Transaction, newest: int) -> Bookmark:
    await tx.run("INSERT INTO discord_bookmark (only, began, handled) VALUES (1, ?1, ?1)", newest)
    return Bookmark(newest, newest)


async def advance(tx: Transaction, handled: int) -> None:
    await tx.run("UPDATE discord_bookmark SET handled = ?1 WHERE handled < ?1", handled)


async def keep_server(tx: Transaction, guild_id: int) -> None:
    await tx.run("UPDATE discord_bookmark SET guild_id = ?1 WHERE guild_id IS NOT ?1", guild_id)


async def keep_dm(tx: Transaction, user_id: int, channel_id: int) -> None:
    await tx.run(
        "INSERT INTO discord_dms VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET channel_id = ?2 WHERE channel_id != ?2",
        user_id,
        channel_id,
    )


async def dm_channels(tx: Transaction) -> list[int]:
    return [row[0] for row in await tx.rows("SELECT channel_id FROM discord_dms")]


async def note_open(tx: Transaction, channel_ids: Sequence[int], newest: int) -> None:
    """A channel's letters are open from when the house first runs with it listed."""
    listed = json.dumps(channel_ids)
    await tx.run(
        "DELETE FROM discord_open_channels"
        " WHERE channel_id NOT IN (SELECT value FROM json_each(?))",
        listed,
    )
    await tx.run(
        "INSERT OR IGNORE INTO discord_open_channels SELECT value, ? FROM json_each(?)",
        newest,
        listed,
    )


async def was_open(tx: Transaction, channel_id: int, message_id: int) -> bool:
    return bool(
        await tx.value(
            "SELECT after < ? FROM discord_open_channels WHERE channel_id = ?",
            message_id,
            channel_id,
        )
    )
