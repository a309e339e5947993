"""One connection to `house.db`, used a whole transaction at a time."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from ajar.house.clock import Clock
from ajar.house.database import migrate
from ajar.house.database.connection import BEGIN_WRITING, Connection
from ajar.house.errors import Damaged, StorageError
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import one_line

BUSY_SECONDS = 15
LOG_BYTES = 16_000_000
"""What the log shrinks back to, after a long read has made it grow."""

_CURES = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space; nothing stored so far is lost.",
    sqlite3.SQLITE_IOERR: "The disk is full or failing. Check it and free some space.",
    sqlite3.SQLITE_BUSY: "Another program holds the database locked. Close it.",
    sqlite3.SQLITE_READONLY: "Check that this user may write to the folder.",
    sqlite3.SQLITE_CANTOPEN: "Check that this user may write to the folder, and that it has room.",
}
_DAMAGE = {
    sqlite3.SQLITE_CORRUPT: "it is damaged",
    sqlite3.SQLITE_NOTADB: "it is damaged, or is not a house's database",
}


class Transaction:
    """Functions that take one do their part of it; whoever opened it commits all or nothing."""

    def __init__(self, connection: Connection, now: float) -> None:
        self._connection = connection
        self.now = now

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self._connection.ask(sql, values)

    async def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *values)), None)

    async def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None. With `RETURNING`, it serves for writes."""
        row = await self.row(sql, *values)
        return None if row is None else row[0]

    async def run(self, sql: str, *values: object) -> None:
        await self.rows(sql, *values)

    async def batches(
        self, sql: str, *values: object, size: int = 2000
    ) -> AsyncIterator[list[sqlite3.Row]]:
        """For results too large to hold at once."""
        # Not closed by a `with`: one that is left early is finalised after the connection is gone.
        cursor = await self._connection.execute(sql, values)
        while batch := list(await cursor.fetchmany(size)):
            yield batch

    @property
    def is_open(self) -> bool:
        """False once SQLite has rolled it back by itself, as it may on a full disk."""
        return self._connection.in_transaction

    @asynccontextmanager
    async def savepoint(self) -> AsyncIterator[None]:
        """An exception undoes what was written inside, and leaves the rest to be committed."""
        await self.run("SAVEPOINT part")
        try:
            yield
        except Exception:
            if self.is_open:
                await self.run("ROLLBACK TO part")
            raise
        await self.run("RELEASE part")


class Database:
    """Belongs to the event loop that opened it. Transactions do not nest."""

    def __init__(self, connection: Connection, file: Path, clock: Clock) -> None:
        self._connection = connection
        self.file = file
        # Tasks that share a connection would otherwise interleave inside one transaction.
        self._lock = asyncio.Lock()
        self._synced: bool | None = True
        self.clock = clock

    @classmethod
    @asynccontextmanager
    async def open(
        cls, file: Path, clock: Clock | None = None, *, hers: bool = False
    ) -> AsyncIterator["Database"]:
        """Opens the file, brought up to date.

        Only the council opens it as `hers`. Triggers refuse any other connection the right to
        write her seed, her mutes and her dial.
        """
        with _explained(file):
            await asyncio.to_thread(migrate.migrate, file, BUSY_SECONDS)
            connection = Connection(file, BUSY_SECONDS)
        try:
            await connection
            connection.row_factory = sqlite3.Row
            with _explained(file):
                await connection.create_function("is_hers", 0, lambda: hers)
                await connection.executescript(
                    "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                    "PRAGMA recursive_triggers = ON; PRAGMA secure_delete = ON;"
                    f"PRAGMA trusted_schema = ON; PRAGMA journal_size_limit = {LOG_BYTES};"
                )
            database = cls(connection, file, clock or Clock())
            await database._declare_paths()
            yield database
        finally:
            await connection.close()

    def write(self, *, synced: bool = True) -> AbstractAsyncContextManager[Transaction]:
        """One that is not `synced` outlasts a kill, but a power cut only once a later one is.

        That suits a step whose effects stay inside the house, and saves a wait for the disk.
        """
        # A deferred transaction that turns to writing fails if another process wrote first.
        return self._transaction(BEGIN_WRITING, "COMMIT", synced)

    def read(self) -> AbstractAsyncContextManager[Transaction]:
        """A consistent view that blocks no other connection."""
        return self._transaction("BEGIN", "ROLLBACK")

    @asynccontextmanager
    async def rehearsal(self) -> AsyncIterator["Database"]:
        """A database whose every write is undone at the end, and seen by no other connection."""
        async with self._transaction(BEGIN_WRITING, "ROLLBACK"):
            yield _Rehearsal(self._connection, self.file, self.clock)

    async def copy_to(self, file: Path) -> None:
        """A consistent copy in one new file. It holds up no other connection."""
        async with self._lock:
            with _explained(file):
                await self._connection.execute_fetchall("VACUUM INTO ?", [str(file)])

    async def sweep(self) -> None:
        """Rewrites the file and empties its log, so that no deleted byte is left in either."""
        async with self._lock:
            with _explained(self.file):
                # secure_delete zeroes a deleted row, but not the copies left when pages were split.
                await self._connection.execute_fetchall("VACUUM")
                ((busy, _, _),) = await self._connection.execute_fetchall(
                    "PRAGMA wal_checkpoint(TRUNCATE)"
                )
        if busy:
            raise StorageError(f"Another program is reading {self.file}, and holds its log open.")

    async def _sync(self, synced: bool | None) -> None:
        if synced not in (None, self._synced):
            self._synced = None  # unknown, if this is cancelled
            await self._connection.ask(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            self._synced = synced

    async def _declare_paths(self) -> None:
        async with self.read() as tx:
            known = {row["name"] for row in await tx.rows("SELECT name FROM write_paths")}
        if new := {path.label for path in WritePath} - known:
            async with self.write() as tx:
                for name in new:
                    await tx.run("INSERT OR IGNORE INTO write_paths VALUES (?)", name)

    @asynccontextmanager
    async def _transaction(
        self, begin: str, end: str, synced: bool | None = None
    ) -> AsyncIterator[Transaction]:
        async with self._lock:
            with _explained(self.file):
                try:
                    await self._sync(synced)
                    await self._connection.ask(begin)
                    yield Transaction(self._connection, self.clock.now())
                    await self._connection.ask(end)
                except BaseException:
                    await asyncio.shield(self._connection.rollback())
                    raise


class _Rehearsal(Database):
    """Its transactions are all parts of one that is open already."""

    @asynccontextmanager
    async def _transaction(
        self, begin: str, end: str, synced: bool | None = None
    ) -> AsyncIterator[Transaction]:
        async with self._lock:
            yield Transaction(self._connection, self.clock.now())


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if str(error).startswith("Could not decode"):  # it has no code, and quotes the text
            raise Damaged(file, "it is damaged (a stored text is not UTF-8)") from None
        if code in _DAMAGE:
            raise Damaged(file, f"{_DAMAGE[code]} ({one_line(str(error), 100)})") from error
        if code not in _CURES:
            raise
        raise StorageError(f"Cannot use {file} ({error}). {_CURES[code]}") from error
