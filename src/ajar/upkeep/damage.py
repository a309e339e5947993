"""Looks through a whole database for damage."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

from ajar.house.audit.verify import Tampered, Verified, verify
from ajar.house.database import Database
from ajar.house.database.migrate import apply_scripts
from ajar.house.errors import Damaged
from ajar.house.text import one_line

SYMPTOMS = (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError, ExceptionGroup)
"""What code may raise when a stored value is no longer what was written."""
_SCHEMA = (
    "SELECT name, replace(sql, '\"', '') FROM sqlite_schema WHERE sql NOT NULL"
    " AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"
)
"""Without what SQLite words for itself: a search index's tables, and quotes after a renaming."""


async def check_file(db: Database) -> None:
    """Raises `Damaged` unless its pages, indexes and schema are whole and every row reads."""
    with closing(sqlite3.connect(":memory:")) as fresh:
        apply_scripts(fresh, after=0)
        expected = set(fresh.execute(_SCHEMA))
    async with db.read() as tx:
        if (verdict := await tx.value("PRAGMA integrity_check(1)")) != "ok":
            raise Damaged(db.file, f"it is damaged ({one_line(verdict, 100)})")
        if lost := expected - set(map(tuple, await tx.rows(_SCHEMA))):
            raise Damaged(db.file, f"it is damaged (the definition of {min(lost)[0]} is wrong)")
        for (table,) in await tx.rows("SELECT name FROM pragma_table_list WHERE strict"):
            # A row may hold a picture.
            async for _ in tx.batches(f'SELECT * FROM "{table}"', size=100):
                pass


async def check_all(file: Path, known_head: str | None = None) -> Verified:
    """The file and the record in it. A backup passes this when it is made and when restored."""
    try:
        async with Database.open(file) as db:
            await check_file(db)
            async with db.read() as tx:
                return await verify(tx, known_head)
    except Tampered as error:
        raise Damaged(file, f"it is damaged ({str(error).rstrip('.')})") from None
    except SYMPTOMS as error:
        cause = f"it is damaged (reading it ends in {type(error).__name__})"
        raise Damaged(file, cause) from None


async def rule_out(file: Path) -> None:
    """After one of the `SYMPTOMS`: raises `Damaged` if the database explains it."""
    if await asyncio.to_thread(file.exists):
        await check_all(file)
