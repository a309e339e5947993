"""Brings a database up to this version's format."""

import sqlite3
from contextlib import closing
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import filelock

from ajar.house.errors import AjarError

PAGE_BYTES = 8192
"""Smaller pages waste more room at their ends, and larger ones make each commit write more."""


def migrate(file: Path, busy_seconds: float) -> None:
    """Applies the numbered files past the database's `user_version`, all or none."""
    scripts = numbered_scripts()
    latest = max(scripts)
    with (
        filelock.FileLock(file.with_name("migrate.lock")),
        closing(sqlite3.connect(file, isolation_level=None, timeout=busy_seconds)) as connection,
    ):
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > latest:
            raise AjarError(
                f"{file} has format {version}, and this ajar reads up to {latest}. "
                "It was left untouched. Upgrade ajar."
            )
        if version <= 0 and connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
            raise AjarError(f"{file} is another program's database. Use another --home.")
        connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # only a new file takes it
        connection.execute("PRAGMA journal_mode = WAL")  # a restored copy comes without it
        if version == latest:
            return
        if version:
            with closing(sqlite3.connect(file.with_suffix(f".format-{version}.db"))) as copy:
                connection.backup(copy)
        pending = "\n".join(scripts[n].read_text("utf-8") for n in sorted(scripts) if n > version)
        connection.executescript(
            f"BEGIN IMMEDIATE;\n{pending}\nPRAGMA user_version = {latest};\nCOMMIT;"
        )


def numbered_scripts() -> dict[int, Traversable]:
    return {
        int(script.name.partition("_")[0]): script
        for script in resources.files("ajar.migrations").iterdir()
        if script.name.endswith(".sql")
    }


def older_copies(file: Path) -> list[Path]:
    """The copies of the database that were made before its migrations."""
    return sorted(file.parent.glob(f"{file.stem}.format-*"))
