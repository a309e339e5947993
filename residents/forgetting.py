"""What the room and the residents' memory hold about one person: shown to them, or erased."""

from typing import Any

from house import erasure
from house.clock import iso
from house.database import Transaction
from house.erasure import Clean
from house.forgetting import Person

_WRITTEN_IN_A_WAKE = {"states": "text", "journal": "text", "plaza": "text", "extra_wakes": "note"}


async def held(tx: Transaction, sender_id: str) -> list[dict[str, Any]]:
    rows = await tx.rows(
        "SELECT sender AS name, at, text FROM room_messages WHERE sender_id = ? ORDER BY id",
        sender_id,
    )
    return [dict(row) | {"at": iso(row["at"])} for row in rows]


async def senders(tx: Transaction) -> set[tuple[str, str]]:
    """With no name for those whose messages have all left the room since a resident read them."""
    rows = await tx.rows(
        "SELECT sender_id, sender FROM room_messages UNION SELECT sender_id, '' FROM room_readings"
    )
    return {(id_, name) for id_, name in rows}


async def is_busy(tx: Transaction) -> bool:
    return bool(await tx.row("SELECT 1 FROM wakes WHERE ending IS NULL"))


async def take(tx: Transaction, sender_id: str) -> tuple[Person, set[int]]:
    """Also returns the wakes that heard them."""
    shown = await tx.rows(
        "SELECT DISTINCT texts.id, texts.text FROM blocks JOIN texts ON texts.id = blocks.text"
        " WHERE texts.text IS NOT NULL AND source IN"
        " (SELECT 'room message ' || message FROM room_readings WHERE sender_id = ?)",
        sender_id,
    )
    wakes = await tx.rows("DELETE FROM room_readings WHERE sender_id = ? RETURNING wake", sender_id)
    said = await tx.rows(
        "DELETE FROM room_messages WHERE sender_id = ? RETURNING sender", sender_id
    )
    names = {text.partition(": ")[0].removesuffix(", continued") for _, text in shown}
    return (
        Person(frozenset(names | {name for (name,) in said}), shown=frozenset(r[0] for r in shown)),
        {wake for (wake,) in wakes},
    )


async def scrub(tx: Transaction, clean: Clean, clean_near: Clean, wakes: set[int]) -> None:
    """`clean_near` is for what was written in `wakes`."""
    among = f"IN ({', '.join(map(str, wakes))})"
    for table, column in _WRITTEN_IN_A_WAKE.items():
        await erasure.scrub(tx, clean_near, table, column, where=f"wake {among}")
        await erasure.scrub(tx, clean, table, column)
    await erasure.scrub(tx, clean_near, "wakes", "text", where=f"id {among}")
    await erasure.scrub(tx, clean, "wakes", "text")
    await erasure.scrub(tx, clean, "room_messages", "text")
    await erasure.scrub(tx, clean, "consults", "evidence", "answer")
    # The journal is small, and this leaves no masked word behind.
    await tx.run("INSERT INTO journal_index (journal_index) VALUES ('rebuild')")
