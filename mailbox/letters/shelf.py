"""Looks letters up without opening them."""

import sqlite3

from house.database import Transaction
from letters.letter import Address, Letter


def from_row(row: sqlite3.Row) -> Letter:
    address = Address(row["channel_id"], row["message_id"], row["user_id"])
    return Letter(
        row["id"],
        row["sender_id"],
        row["sender"],
        row["place"],
        row["at"],
        row["characters"],
        row["state"],
        row["shown_turn"],
        row["read_turn"],
        None if address == Address() else address,
    )


async def find(tx: Transaction, letter: int) -> Letter:
    (row,) = await tx.rows("SELECT * FROM letters WHERE id = ?", letter)
    return from_row(row)


async def waiting(tx: Transaction, limit: int = -1) -> list[Letter]:
    """Oldest first."""
    rows = await tx.rows(
        "SELECT * FROM letters INDEXED BY letters_waiting WHERE state = 'waiting'"
        " ORDER BY id LIMIT ?",
        limit,
    )
    return [from_row(row) for row in rows]


async def with_replies(
    tx: Transaction, *, sender_id: str | None = None, limit: int = -1
) -> list[tuple[Letter, str | None]]:
    """The newest letters, of one sender or of all, oldest first, each with her reply if any."""
    rows = await tx.rows(
        "SELECT letters.*, replies.text AS reply FROM letters LEFT JOIN replies ON letter = id"
        f" WHERE {'? IS NULL' if sender_id is None else 'sender_id = ?'} ORDER BY id DESC LIMIT ?",
        sender_id,
        limit,
    )
    return [(from_row(row), row["reply"]) for row in reversed(rows)]


async def tally(tx: Transaction) -> dict[str, int]:
    """How many letters are in each state."""
    rows = await tx.rows("SELECT state, count(*) FROM letters GROUP BY state")
    return dict.fromkeys(("waiting", "answered", "shelved", "withdrawn"), 0) | dict(
        map(tuple, rows)
    )


async def member_names(tx: Transaction) -> list[str]:
    """Every name under which a person has written to her."""
    rows = await tx.rows(
        "SELECT DISTINCT sender FROM letters"
        " WHERE sender != '' AND sender_id NOT GLOB 'resident:*' AND sender_id NOT GLOB 'operator:*'"
    )
    return [row["sender"] for row in rows]
