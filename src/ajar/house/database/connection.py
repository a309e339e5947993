"""An aiosqlite connection that answers a short read without the trip to its thread."""

import sqlite3
import time
from collections.abc import Sequence

import aiosqlite

BEGIN_WRITING = "BEGIN IMMEDIATE"
SHORT_SECONDS = 0.002
_STEPS_BETWEEN_LOOKS = 1000


class Connection(aiosqlite.Connection):
    """A turn makes over a hundred statements, and the trip costs more than most of them do."""

    def __init__(self, direct: sqlite3.Connection) -> None:
        """`direct` is opened with `check_same_thread=False`."""
        super().__init__(lambda: direct, iter_chunk_size=64)
        self._direct = direct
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
        if sql == BEGIN_WRITING:
            rows = list(await self._execute(self._take_the_lock))  # type: ignore[no-untyped-call]
        else:
            rows = list(await self.execute_fetchall(sql, values))
        if self._latest_trip is trip:
            self._latest_trip = None
        return rows

    def _take_the_lock(self) -> list[sqlite3.Row]:
        """SQLite's own wait soon looks only every 100 ms, and a busy writer would starve us."""
        ((patience,),) = self._direct.execute("PRAGMA busy_timeout")
        deadline = time.monotonic() + patience / 1000
        self._direct.execute("PRAGMA busy_timeout = 1")
        try:
            while True:
                try:
                    return self._direct.execute(BEGIN_WRITING).fetchall()
                except sqlite3.OperationalError as error:
                    busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                    if not busy or time.monotonic() > deadline:
                        raise
        finally:
            self._direct.execute(f"PRAGMA busy_timeout = {patience}")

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
