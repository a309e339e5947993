"""Requests to be forgotten. Each waits for a moment when no model is in the middle of anything."""

from dataclasses import dataclass

from house.database import Database, Transaction

POLL_SECONDS = 0.5
PATIENCE_SECONDS = 3600
"""After so long, a request neither waits for the house nor holds it up."""


@dataclass(frozen=True)
class Request:
    id: int
    at: float
    sender_id: str
    name: str | None
    """The name that they go by now, which the house may not have."""

    def is_overdue(self, now: float) -> bool:
        return abs(now - self.at) > PATIENCE_SECONDS


@dataclass(frozen=True)
class Person:
    """What the house has of someone, in one package's tables or in all."""

    names: frozenset[str] = frozenset()
    letters: frozenset[int] = frozenset()
    messages: tuple[str, ...] = ()
    """What they said outside letters, which a resident may have repeated."""

    def __or__(self, other: "Person") -> "Person":
        return Person(
            self.names | other.names, self.letters | other.letters, self.messages + other.messages
        )


async def ask(tx: Transaction, sender_id: str, name: str | None = None) -> int:
    return int(
        await tx.value(
            "INSERT INTO forgettings (at, sender_id, name) VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET name = coalesce(excluded.name, name) RETURNING id",
            tx.now,
            sender_id,
            name,
        )
    )


async def waiting(tx: Transaction) -> list[Request]:
    rows = await tx.rows(
        "SELECT id, at, sender_id, name FROM forgettings WHERE sender_id IS NOT NULL"
    )
    return [Request(*row) for row in rows]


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


async def finished_as(tx: Transaction, request: int) -> int | None:
    """The number of the erasure's entry on the record, once nothing is left to do."""
    entry: int | None = await tx.value(
        "SELECT entry FROM forgettings WHERE id = ? AND swept", request
    )
    return entry
