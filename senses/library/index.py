"""`library.db`: the books' passages and their words.

It is derived from the folder, and is made again if it is lost, damaged or of another format. It
lies apart from `house.db`, so that its size slows no backup or erasure, and its writer no turn.
"""

import sqlite3
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from ajar.house.database import files
from ajar.house.errors import AjarError
from ajar.house.search.words import words_of
from ajar.house.text import one_line

STRIDE = 1 << 20
"""A passage's id is its book's id times this, plus its number."""
BUSY_SECONDS = 120

_SCHEMA = """
-- A book whose file has changed or gone loses its path at once, and its passages later.
CREATE TABLE books (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, stamp TEXT,
    title TEXT, author TEXT, passages INTEGER, problem TEXT
);
CREATE TABLE passages (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE meanings (id INTEGER PRIMARY KEY, signs BLOB);
CREATE VIRTUAL TABLE words USING fts5 (
    text, tokenize = "porter ascii", content = '', detail = none, columnsize = 0
);
"""
# FTS5 keeps no copy of the words, so to delete a passage it must be given the very same ones.
_CUTTING = (
    words_of("The Cafés of İzmir, 東京タワー and हिन्दी: it's 9½"),
    unicodedata.unidata_version,
)
_FORMAT = zlib.crc32(f"{_SCHEMA} {_CUTTING}".encode()) >> 1


class Unusable(AjarError):
    """The index failed, and no book is to blame."""


@dataclass(frozen=True)
class Book:
    id: int
    path: str
    title: str
    author: str
    passages: int

    @property
    def source(self) -> str:
        return f"library/{one_line(self.path, 90)}"

    def __str__(self) -> str:
        return f"{self.title}, by {self.author}" if self.author else self.title


@contextmanager
def opened(file: Path) -> Iterator[sqlite3.Connection]:
    """It blocks. What is written is committed at the end."""
    try:
        with closing(_connect(file)) as connection, connection:
            yield connection
    except (sqlite3.DatabaseError, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            _remove(file)
            raise Unusable(f"{file.name} was damaged. It is being made again.") from None
        raise Unusable(f"Cannot use {file.name} ({error}). Check that the disk has room.") from None


def books(index: sqlite3.Connection, test: str = "true", *values: object) -> list[Book]:
    """Those that could be read, and that pass the test."""
    rows = index.execute(
        f"SELECT id, path, title, author, passages FROM books WHERE path NOT NULL AND passages"
        f" AND {test}",
        values,
    )
    return [Book(*row) for row in rows]


def left_out(index: sqlite3.Connection) -> dict[str, str]:
    """Why, for each file that could not be read."""
    rows = "SELECT path, problem FROM books WHERE path NOT NULL AND problem NOT NULL ORDER BY path"
    return dict(index.execute(rows))


def text(index: sqlite3.Connection, first: int, count: int = 1) -> str:
    rows = index.execute(
        "SELECT text FROM passages WHERE id >= ? AND id < ? ORDER BY id", (first, first + count)
    )
    return "".join(passage for (passage,) in rows).strip()


def _connect(file: Path) -> sqlite3.Connection:
    with filelock.FileLock(file.with_suffix(".lock")):
        if file.exists():
            with closing(sqlite3.connect(file, BUSY_SECONDS)) as found:
                usable = found.execute("PRAGMA user_version").fetchone() == (_FORMAT,)
        if not (file.exists() and usable):
            _remove(file)
            file.touch(0o600)
            with closing(sqlite3.connect(file)) as new:
                new.executescript(
                    "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;"
                    f"BEGIN; {_SCHEMA} PRAGMA user_version = {_FORMAT}; COMMIT;"
                )
        connection = sqlite3.connect(file, BUSY_SECONDS)
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def _remove(file: Path) -> None:
    for part in files.parts(file):
        part.unlink(missing_ok=True)
