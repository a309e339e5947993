"""Requests to be forgotten. Each waits for a moment when no model is in the middle of anything."""

from dataclasses import dataclass

from ajar.house.audit import record
from ajar.house.database import Database, Transaction
from ajar.house.messages import ENGLISH, say

POLL_SECONDS = 0.5
PATIENCE_SECONDS = 3600
"""After so long, a request neither waits for the house nor holds it up."""
PACE_BYTES_A_SECOND = 2_000_000


@dataclass(frozen=True)
class Request:
    id: int
    at: float
    sender_id: str
    """Or the source of one open letter or quoted message, which its author has deleted."""
    name: str | None
    """The name that they go by now, which the house may not have."""

    def is_overdue(self, now: float) -> bool:
        return abs(now - self.at) > PATIENCE_SECONDS


async def ask(
    tx: Transaction, sender_id: str, name: str | None = None, *, paced: bool = False
) -> int:
    """Each erasure rewrites the database, so `paced` ones keep further apart as that grows."""
    due = tx.now
    if paced and (last := await tx.value("SELECT max(at) FROM forgettings WHERE entry")):
        due = max(due, min(last, due) + await pace(tx))
    return int(
        await tx.value(
            "INSERT INTO forgettings (at, sender_id, name) VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
            " SET at = min(at, excluded.at), name = coalesce(excluded.name, name) RETURNING id",
            due,
            sender_id,
            name,
        )
    )


async def pace(tx: Transaction) -> float:
    """The seconds between two rewrites of the database that members cause."""
    size = await tx.value("PRAGMA page_count") * await tx.value("PRAGMA page_size")
    return float(size / PACE_BYTES_A_SECOND)


async def carried_out(tx: Transaction) -> int:
    return int(await tx.value("SELECT count(entry) FROM forgettings"))


async def waiting(tx: Transaction) -> list[Request]:
    """Those whose time has come, or seems far off because the clock was set back."""
    rows = await tx.rows(
        "SELECT id, at, sender_id, name FROM forgettings WHERE sender_id IS NOT NULL"
    )
    requests = [Request(*row) for row in rows]
    return [request for request in requests if request.at <= tx.now or request.is_overdue(tx.now)]


async def made_way(db: Database) -> None:
    """Called before a turn, a cycle or a wake begins. Returns once nobody waits to be erased."""
    while True:
        async with db.read() as tx:
            if all(request.is_overdue(tx.now) for request in await waiting(tx)):
                return
        await db.clock.wait(POLL_SECONDS)


async def erased(tx: Transaction, request: Request, entry: int) -> None:
    await tx.run(
        "UPDATE forgettings SET sender_id = NULL, name = NULL, entry = ? WHERE id = ?",
        entry,
        request.id,
    )


async def unswept(tx: Transaction) -> list[int]:
    """Requests that are erased from the tables, but perhaps not yet from the file's free space."""
    rows = await tx.rows("SELECT id FROM forgettings WHERE entry IS NOT NULL AND NOT swept")
    return [row["id"] for row in rows]


async def swept(tx: Transaction, request: int) -> None:
    await tx.run("UPDATE forgettings SET swept = 1 WHERE id = ?", request)


async def receipt(tx: Transaction, request: int, language: str = ENGLISH) -> str | None:
    """What was done, in words, once nothing is left to do."""
    seq = await tx.value("SELECT entry FROM forgettings WHERE id = ? AND swept", request)
    if seq is None:
        return None
    (entry,) = await record.entries(tx, before=seq + 1, limit=1)
    facts = entry.facts
    letters = say(language, "privacy.letters", count=facts["letters"])
    texts = say(language, "forget.texts", count=facts["texts"])
    notes = [note for note in ("common_name", "older_copies") if facts[note]]
    done = say(language, "forget.done", letters=letters, texts=texts, entry=str(seq))
    return "\n".join([done, *(say(language, f"forget.{note}") for note in (*notes, "beyond"))])
