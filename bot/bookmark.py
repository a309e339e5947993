"""What the bot must remember to find what it missed: how far it has read, and its DM channels."""

from dataclasses import dataclass

from ajar.house.database import Transaction

# An id holds milliseconds above its low 22 bits. Discord delivers ids a little out of order.
_MARGIN = 60_000 << 22


@dataclass(frozen=True)
class Bookmark:
    began: int
    handled: int

    @property
    def unsure_after(self) -> int:
        """Any message with a higher id may have been missed."""
        return max(self.began, self.handled - _MARGIN)


async def find(tx: Transaction) -> Bookmark | None:
    row = await tx.row("SELECT began, handled FROM discord_bookmark")
    return None if row is None else Bookmark(*row)


async def begin(tx: Transaction, newest: int) -> Bookmark:
    await tx.run("INSERT INTO discord_bookmark VALUES (1, ?1, ?1)", newest)
    return Bookmark(newest, newest)


async def advance(tx: Transaction, handled: int) -> None:
    await tx.run("UPDATE discord_bookmark SET handled = ?1 WHERE handled < ?1", handled)


async def keep_dm(tx: Transaction, user_id: int, channel_id: int) -> None:
    await tx.run(
        "INSERT INTO discord_dms VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET channel_id = ?2 WHERE channel_id != ?2",
        user_id,
        channel_id,
    )


async def dm_channels(tx: Transaction) -> list[int]:
    return [row[0] for row in await tx.rows("SELECT channel_id FROM discord_dms")]
