"""Brings a database up to this version's format."""

import sqlite3
from contextlib import closing
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import filelock

from ajar.house.database import files
from ajar.house.errors import AjarError, Damaged

PAGE_BYTES = 8192
"""Smaller pages waste more room at their ends, and larger ones make each commit write more."""


def migrate(file: Path, busy_seconds: float) -> None:
    """Makes the database if there never was one, and applies the numbered files that it lacks."""
    with filelock.FileLock(file.with_suffix(".lock")):
        files.require_not_lost(file)
        if not file.exists():
            _create(file)
        files.keep_private(file)
        with closing(sqlite3.connect(file, busy_seconds, isolation_level=None)) as connection:
            _upgrade(connection, file)
        if not files.witness(file).exists():
            files.witness(file).touch()


def _create(file: Path) -> None:
    """It gets its name only when whole, so an empty one is always a loss."""
    draft = file.with_suffix(".new")
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        apply_scripts(connection, after=0)
    draft.replace(file)


def _upgrade(connection: sqlite3.Connection, file: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    latest = max(numbered_scripts())
    if version > latest:
        raise AjarError(
            f"{file} has format {version}, and this ajar reads up to {latest}. "
            "It was left untouched. Upgrade ajar."
        )
    if version <= 0:
        if connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
            raise AjarError(f"{file} is another program's database. Use another --home.")
        raise Damaged(file, "it is empty")
    connection.execute("PRAGMA journal_mode = WAL")  # a new or restored file comes without it
    if version < latest:
        (before := file.with_suffix(f".format-{version}.db")).touch(0o600)
        with closing(sqlite3.connect(before)) as copy:
            connection.backup(copy)
        apply_scripts(connection, after=version)


def apply_scripts(connection: sqlite3.Connection, after: int) -> None:
    """All of them or none."""
    scripts = numbered_scripts()
    pending = "\n".join(scripts[n].read_text("utf-8") for n in sorted(scripts) if n > after)
    connection.executescript(
        f"BEGIN IMMEDIATE;\n{pending}\nPRAGMA user_version = {max(scripts)};\nCOMMIT;"
    )


def numbered_scripts() -> dict[int, Traversable]:
    return {
        int(script.name.partition("_")[0]): script
        for script in resources.files("ajar.migrations").iterdir()
        if script.name.endswith(".sql")
    }
