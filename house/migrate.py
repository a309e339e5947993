"""Brings a database up to this version's format."""

import sqlite3
from contextlib import closing
from importlib import resources
from pathlib import Path

import filelock

from house.errors import AjarError


def migrate(file: Path, busy_seconds: float) -> None:
    """Applies the numbered files past the database's `user_version`, all or none."""
    scripts = {
        int(script.name.partition("_")[0]): script
        for script in resources.files("migrations").iterdir()
        if script.name.endswith(".sql")
    }
    latest = max(scripts)
    with (
        filelock.FileLock(file.with_name("migrate.lock")),
        closing(sqlite3.connect(file, isolation_level=None, timeout=busy_seconds)) as connection,
    ):
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version == latest:
            return
        if version > latest:
            raise AjarError(
                f"{file} has format {version}, and this ajar reads up to {latest}. "
                "It was left untouched. Upgrade ajar."
            )
        if version:
            with closing(sqlite3.connect(file.with_suffix(f".format-{version}.db"))) as copy:
                connection.backup(copy)
        pending = "\n".join(scripts[n].read_text("utf-8") for n in sorted(scripts) if n > version)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(
            f"BEGIN IMMEDIATE;\n{pending}\nPRAGMA user_version = {latest};\nCOMMIT;"
        )
