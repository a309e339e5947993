"""The database's files: which there are, who may read them, and whether one has been lost."""

from contextlib import suppress
from pathlib import Path

from ajar.house.errors import Damaged

_SQLITES_PAGE_BYTES = 4096
"""Ours are a multiple of it. SQLite notices whole pages that are missing, but not part of one."""


def parts(file: Path) -> list[Path]:
    """The database, its log and the log's index, whether or not they exist."""
    return [file.with_name(file.name + ending) for ending in ("", "-wal", "-shm")]


def older_copies(file: Path) -> list[Path]:
    """The copies of the database that were made before its migrations."""
    return sorted(file.parent.glob(f"{file.stem}.format-*"))


def witness(file: Path) -> Path:
    """An empty file that says that there was a database here."""
    return file.with_suffix(".made")


def require_not_lost(file: Path) -> None:
    """SQLite would take a missing or empty file for a new database, and delete its log."""
    _, log, _ = parts(file)
    # Up to format 8 there was no witness, but every opening left this lock.
    signs = [witness(file), log, file.with_name("migrate.lock"), *older_copies(file)]
    if not file.exists():
        if file.is_symlink() or any(sign.exists() for sign in signs):
            raise Damaged(file, "it is missing, and this folder held a house")
    elif not (size := file.stat().st_size):
        raise Damaged(file, "it is empty")
    elif size % _SQLITES_PAGE_BYTES and not log.exists():  # a log can fill a torn last page
        raise Damaged(file, "it is cut short")


def keep_private(file: Path) -> None:
    """By name, since closing a file would drop this process's locks on it."""
    for path in (*parts(file), *older_copies(file)):
        with suppress(OSError):  # there is none, or the file system has no modes
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)
