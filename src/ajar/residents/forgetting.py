"""What the room and the residents' memory hold about one person: shown to them, or erased."""

import json
from typing import Any

import filelock

from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.privacy import erasure
from ajar.house.privacy.erasure import Clean
from ajar.house.privacy.forgetting import Heard, Person
from ajar.house.prompts import text_store
from ajar.residents import room

_WRITTEN_IN_A_WAKE = {
    "states": "text",
    "journal": "text",
    "plaza": "text",
    "extra_wakes": "note",
    "consults": "answer",
}


async def held(tx: Transaction, sender_id: str) -> list[dict[str, Any]]:
    rows = await tx.rows(
        "SELECT sender AS name, at, text FROM room_messages WHERE sender_id = ? ORDER BY id",
        sender_id,
    )
    return [dict(row) | {"at": iso(row["at"])} for row in rows]


async def is_busy(tx: Transaction, home: Home) -> bool:
    """A wake that was left open, perhaps for good, has no process that holds its lock."""
    for (resident,) in await tx.rows("SELECT resident FROM wakes WHERE ending IS NULL"):
        try:
            with filelock.FileLock(home.wake_lock_file(resident), blocking=False):
                pass
        except filelock.Timeout:
            return True
    return False


async def take(tx: Transaction, sender_id: str) -> tuple[Person, Heard]:
    read = await tx.rows(
        "DELETE FROM room_readings WHERE sender_id = ? RETURNING message, wake", sender_id
    )
    said = await tx.rows(
        "DELETE FROM room_messages WHERE sender_id = ? RETURNING sender", sender_id
    )
    others = await tx.rows("SELECT DISTINCT message FROM room_readings")
    shown, others_shown = [
        await text_store.shown_from(tx, {f"room message {row['message']}" for row in rows})
        for rows in (read, others)
    ]
    names = {row["sender"] for row in said}
    # A message that has left the room has its sender's name only in the prompts.
    labels = tuple(f"{name}: " for name in names)
    names |= {text.partition(": ")[0] for text in shown.values() if not text.startswith(labels)}
    return (
        Person(frozenset(names), shown=frozenset(shown), others_shown=frozenset(others_shown)),
        await _sent_from(tx, frozenset(row["wake"] for row in read)),
    )


async def _sent_from(tx: Transaction, wakes: frozenset[int]) -> Heard:
    among = erasure.among(wakes)
    rows = await tx.rows(f"SELECT id, resident, shown FROM wakes WHERE id {among}")
    letters = await tx.rows(f"SELECT letter FROM plaza WHERE letter AND wake {among}")
    return Heard(
        wakes,
        frozenset(row["letter"] for row in letters),
        frozenset(room.post_key(row["resident"], row["id"]) for row in rows),
        frozenset(id_ for row in rows for kind, id_ in json.loads(row["shown"]) if kind == "wire"),
    )


async def scrub(tx: Transaction, clean: Clean, clean_near: Clean, heard: Heard) -> None:
    among = erasure.among(heard.wakes)
    for table, column in _WRITTEN_IN_A_WAKE.items():
        await erasure.scrub(tx, clean_near, table, column, where=f"wake {among}")
        await erasure.scrub(tx, clean, table, column)
    await erasure.scrub(tx, clean_near, "wakes", "text", where=f"id {among}")
    await erasure.scrub(tx, clean, "wakes", "text")
    await erasure.scrub(tx, clean, "room_messages", "text")
    await erasure.scrub(tx, clean, "consults", "evidence")
    # The journal is small, and this leaves no masked word behind.
    await tx.run("INSERT INTO journal_index (journal_index) VALUES ('rebuild')")
