"""A resident's state, which every wake shows her, and her journal, which she can search."""

import re
from dataclasses import dataclass
from typing import Literal

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from ajar.residents.wakes import Wake

QUERY_WORDS = 20

Table = Literal["journal", "states"]
"""Her state is the newest of her states."""

_KEPT = "SELECT kept.id, wakes.at, kept.resident, kept.text, heard_member FROM"
_WITH_WAKE = "kept JOIN wakes ON wakes.id = kept.wake"


@dataclass(frozen=True)
class Kept:
    """Something that a resident wrote in a wake."""

    id: int
    at: float
    resident: str
    text: str
    from_member: int
    """She wrote it in a wake that read a member's message."""

    def quoted(self, path: WritePath, source: str, lead: str) -> Block:
        return Block(path, source, self.text, lead, "quoted", bool(self.from_member))


async def write(tx: Transaction, wake: Wake, text: str, table: Table = "journal") -> None:
    await tx.run(f"INSERT INTO {table} VALUES (NULL, ?, ?, ?)", wake.resident, wake.id, text)


async def latest(
    tx: Transaction, resident: str, limit: int, table: Table = "journal"
) -> list[Kept]:
    """Newest first."""
    sql = f"{_KEPT} {table} {_WITH_WAKE} WHERE kept.resident = ? ORDER BY kept.id DESC LIMIT ?"
    return [Kept(*row) for row in await tx.rows(sql, resident, limit)]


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
    return [Kept(*row) for row in rows]


async def log_reading(tx: Transaction, reader: str, whose: str, what: str) -> None:
    """Reading another's record is never done unseen."""
    facts = {"event": "read", "whose": whose, "what": what}
    await record.append(tx, record.Kind.PLAZA, reader, facts)
