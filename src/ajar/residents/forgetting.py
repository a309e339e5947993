"""What the room and the residents' memory hold about one person: shown to them, or erased."""

import json

import filelock

from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser, Person, Scrub
from ajar.house.privacy.erasure import among
from ajar.house.prompts.text_store import ERASED
from ajar.residents import room


async def is_busy(tx: Transaction, home: Home) -> bool:
    """A wake that was left open, perhaps for good, has no process that holds its lock."""
    for (resident,) in await tx.rows("SELECT resident FROM wakes WHERE ending IS NULL"):
        try:
            with filelock.FileLock(home.wake_lock_file(resident), blocking=False):
                pass
        except filelock.Timeout:
            return True
    return False


async def take(tx: Transaction, sender_id: str) -> Person:
    await tx.run("DELETE FROM room_messages WHERE sender_id = ?", sender_id)
    read = await tx.rows("DELETE FROM room_readings WHERE sender_id = ? RETURNING *", sender_id)
    wakes = frozenset(row["wake"] for row in read)
    rows = await tx.rows(f"SELECT id, resident, shown FROM wakes WHERE id {among(wakes)}")
    letters = await tx.rows(f"SELECT letter FROM plaza WHERE letter AND wake {among(wakes)}")
    private = among({row["wake"] for row in read if row["private"]})
    await tx.run(f"UPDATE wakes SET text = ? WHERE id {private} AND text IS NOT NULL", ERASED)
    answers = await tx.rows(
        "SELECT texts.id FROM calls JOIN texts ON texts.id IN (raw, words) AND call = calls.id"
        f" WHERE during = 'wake' AND number {private} AND heard_member"
    )
    return Person(
        texts=frozenset(id_ for (id_,) in answers),
        sources=frozenset(f"room message {row['message']}" for row in read),
        wakes=wakes,
        sent_letters=frozenset(letter for (letter,) in letters),
        post_keys=frozenset(room.post_key(row["resident"], row["id"]) for row in rows),
        answered_transmissions=frozenset(
            id_ for row in rows for kind, id_ in json.loads(row["shown"]) if kind == "wire"
        ),
    )


ERASER = Eraser(
    held={"room": "SELECT sender AS name, at, text FROM room_messages WHERE sender_id = ?"},
    take=take,
    taken="room_messages.key,sender_id,sender room_readings.sender_id",
    scrubs=[
        *(Scrub(table, "text", near="wake {wakes}") for table in ("states", "journal", "plaza")),
        Scrub("late_results", "text", near="wake {wakes}"),
        Scrub("extra_wakes", "note", near="wake {wakes}"),
        Scrub("consults", "answer", near="wake {wakes}"),
        Scrub("wakes", "text", near="id {wakes}"),
        Scrub("consults", "evidence"),
        Scrub("room_messages", "text"),
    ],
    kept={
        "An operator's or a resident's name": "consults.resident,by extra_wakes.resident"
        " journal.resident plaza.sender,addressee regular_wakes.resident room_messages.addressee"
        " setups.resident states.resident wakes.resident",
        "The house's own labels": "setups.digests,last_change tool_steps.tool wakes.shown,ending"
        " late_results.tool,told",
    },
)
