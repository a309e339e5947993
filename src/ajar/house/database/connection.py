"""An aiosqlite connection that takes the write lock promptly, and answers a short read in place."""

import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import aiosqlite

BEGIN_WRITING = "BEGIN IMMEDIATE"
SHORT_SECONDS = 0.002
_STEPS_BETWEEN_LOOKS = 1000


class _Eager(sqlite3.Connection):
    """SQLite's own wait for the lock soon looks only every 100 ms, so a busy writer starves it."""

    def execute(self, sql: str, values: Any = (), /) -> sqlite3.Cursor:
        if sql != BEGIN_WRITING:
            return super().execute(sql, values)
        ((patience,),) = self.execute("PRAGMA busy_timeout")
        deadline = time.monotonic() + patience / 1000
        self.execute("PRAGMA busy_timeout = 1")
        try:
            while True:
                try:
                    return super().execute(sql)
                except sqlite3.OperationalError as error:
                    busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                    if not busy or time.monotonic() > deadline:
                        raise
        finally:
            self.execute(f"PRAGMA busy_timeout = {patience}")


class Connection(aiosqlite.Connection):
    """A turn makes over a hundred statements, and most cost less than the trip to the thread."""

    def __init__(self, file: Path, busy_seconds: float) -> None:
        self._direct = sqlite3.connect(
            file, busy_seconds, isolation_level=None, check_same_thread=False, factory=_Eager
        )
        super().__init__(lambda: self._direct, iter_chunk_size=64)
        self._latest_trip: object = None
        """None once it has ended, and with it all before it. A cancelled one may still run."""

    async def ask(self, sql: str, values: Sequence[object] = ()) -> list[sqlite3.Row]:
        # A full-text search may write to its index, and a write cannot be given up halfway.
        only_reads = sql.startswith("SELECT") and "MATCH" not in sql
        if (
            only_reads
            and not self._latest_trip
            and (rows := self._briefly(sql, values)) is not None
        ):
            return rows
        self._latest_trip = trip = object()
        rows = list(await self.execute_fetchall(sql, values))
        if self._latest_trip is trip:
            self._latest_trip = None
        return rows

    def _briefly(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row] | None:
        """None if it would hold up the event loop."""
        deadline = time.monotonic() + SHORT_SECONDS
        self._direct.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_LOOKS)
        try:
            return self._direct.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_INTERRUPT:
                raise
            return None
        finally:
            self._direct.set_progress_handler(None, 0)
