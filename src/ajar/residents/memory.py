"""A resident's state, which every wake shows her, and her journal, which she can search."""

import re
import sqlite3
from dataclasses import dataclass

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.residents.wakes import Wake

QUERY_WORDS = 20

_KEPT = "SELECT kept.id, wakes.at, kept.resident, kept.text, heard_member FROM"
_WITH_WAKE = "kept JOIN wakes ON wakes.id = kept.wake"


@dataclass(frozen=True)
class Kept:
    id: int
    at: float
    resident: str
    text: str
    from_member: bool
    """She wrote it in a wake that read a member's message."""


async def state(tx: Transaction, resident: str) -> Kept | None:
    return next(iter(await _newest(tx, "states", resident, 1)), None)


async def update_state(tx: Transaction, wake: Wake, text: str) -> None:
    await tx.run("INSERT INTO states VALUES (NULL, ?, ?, ?)", wake.resident, wake.id, text)


async def write(tx: Transaction, wake: Wake, text: str) -> None:
    await tx.run("INSERT INTO journal VALUES (NULL, ?, ?, ?)", wake.resident, wake.id, text)


async def latest(tx: Transaction, resident: str, limit: int) -> list[Kept]:
    """Journal entries, newest first."""
    return await _newest(tx, "journal", resident, limit)


async def search(tx: Transaction, resident: str, query: str, limit: int) -> list[Kept]:
    """Entries that hold any of the query's words, best first. With no words, the newest."""
    words = re.findall(r"[^\W_]+", query)[:QUERY_WORDS]
    if not words:
        return await latest(tx, resident, limit)
    rows = await tx.rows(
        f"{_KEPT} journal_index CROSS JOIN journal {_WITH_WAKE}"
        " WHERE journal_index MATCH ? AND kept.id = journal_index.rowid AND kept.resident = ?"
        " ORDER BY rank, kept.id DESC LIMIT ?",
        " OR ".join(f'"{word}"' for word in words),
        resident,
        limit,
    )
    return _kept(rows)


async def log_reading(tx: Transaction, reader: str, whose: str, what: str) -> None:
    """Reading another's record is never done unseen."""
    facts = {"event": "read", "whose": whose, "what": what}
    await record.append(tx, record.Kind.PLAZA, reader, facts)


async def _newest(tx: Transaction, table: str, resident: str, limit: int) -> list[Kept]:
    rows = await tx.rows(
        f"{_KEPT} {table} {_WITH_WAKE} WHERE kept.resident = ? ORDER BY kept.id DESC LIMIT ?",
        resident,
        limit,
    )
    return _kept(rows)


def _kept(rows: list[sqlite3.Row]) -> list[Kept]:
    return [Kept(id_, at, whose, text, bool(heard)) for id_, at, whose, text, heard in rows]
