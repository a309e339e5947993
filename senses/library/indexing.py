"""Puts books into the index and takes them out. It runs in a process of its own."""

import os
import resource
import signal
import sqlite3
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ajar.house.errors import AjarError
from ajar.house.search.words import words_of
from ajar.house.text import head
from ajar.senses.library import formats, index
from ajar.senses.library.formats import Work
from ajar.senses.library.index import STRIDE

PASSAGE_BYTES = 600
"""About as much as the encoder reads, in any script."""
BATCH_SECONDS, BOOK_SECONDS = 10, 120
"""Of the processor's time, which a busy machine does not use up."""
MEMORY_BYTES = 2 << 30


@dataclass(frozen=True)
class File:
    name: str
    """Its path inside the folder."""
    path: Path
    size: int
    stamp: str
    """Changes whenever the file does."""
    problem: str = ""


def update(file: Path, waiting: list[File], nice: int) -> None:
    """Reads these in order, each whole or not at all, for about `BATCH_SECONDS`."""
    os.nice(nice)
    if sys.platform == "linux":  # macOS does not enforce it
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    until = time.process_time() + BATCH_SECONDS
    with index.opened(file) as connection:
        for one in waiting:
            signal.setitimer(signal.ITIMER_PROF, BOOK_SECONDS)  # which ends the process
            try:
                read: Work | str = one.problem or formats.read(one.path)
            except AjarError as error:
                read = str(error)
            store(connection, one, read)
            if time.process_time() > until:
                return
        signal.setitimer(signal.ITIMER_PROF, 0)
        while time.process_time() < until and _remove_one(connection):
            pass


def store(connection: sqlite3.Connection, file: File, read: Work | str) -> None:
    """`read` is the book, or why there is none."""
    work, problem = (read, None) if isinstance(read, Work) else (Work(""), read)
    passages = list(_cut(work.text))
    words = list(map(_words, passages))
    with connection:
        added = connection.execute(
            "INSERT INTO books VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
            (file.name, file.stamp, work.title, work.author, len(passages), problem),
        )
        for (book,) in added.fetchall():  # none, if another process was quicker
            first = book * STRIDE
            connection.executemany("INSERT INTO passages VALUES (?, ?)", enumerate(passages, first))
            connection.executemany(
                "INSERT INTO words (rowid, text) VALUES (?, ?)", enumerate(words, first)
            )


def _remove_one(connection: sqlite3.Connection) -> bool:
    with connection:
        gone = connection.execute(
            "DELETE FROM books WHERE id = (SELECT id FROM books WHERE path IS NULL) RETURNING id"
        ).fetchall()
        for (book,) in gone:
            within = f"WHERE id BETWEEN {book * STRIDE} AND {(book + 1) * STRIDE - 1}"
            rows = connection.execute(f"DELETE FROM passages {within} RETURNING id, text")
            connection.executemany(
                "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
                [(id_, _words(text)) for id_, text in sorted(rows)],
            )
            connection.execute(f"DELETE FROM meanings {within}")
    return bool(gone)


def _words(passage: str) -> str:
    return " ".join(words_of(passage))


def _cut(text: str) -> Iterator[str]:
    """Passages that end at natural breaks, and that joined are `text` again."""
    start = 0
    while start < len(text):
        ahead = text[start : start + PASSAGE_BYTES + 1]
        most = len(ahead.encode()[:PASSAGE_BYTES].decode(errors="ignore"))
        passage = head(ahead, lambda part: len(part) <= most)  # noqa: B023
        start += len(passage)
        yield passage
