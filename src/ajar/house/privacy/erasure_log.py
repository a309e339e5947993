"""A file beside the database that notes each erasure, so that a restore can make it again.

A person is noted by a salted digest of their id, and a letter by its number and time.
"""

import asyncio
import hashlib
import logging
import os
import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from ajar.house.database import Database
from ajar.house.errors import StorageError
from ajar.house.home import Home
from ajar.house.text import counted

log = logging.getLogger(__name__)

FILE = "erasures.log"
_LINE = re.compile(r"([0-9a-f]{32}) (person|author|letter) ([0-9a-z.-]+);")
_UNWRITTEN = "FROM erasure_notes WHERE subject IS NOT NULL"


class Note(NamedTuple):
    id: str
    kind: str
    mark: str


def person_mark(note_id: str, sender_id: str) -> str:
    return hashlib.sha256(f"{note_id} {sender_id}".encode()).hexdigest()


async def catch_up(home: Home, db: Database) -> None:
    """Moves to the file what the database's triggers have noted since the last time."""
    async with db.read() as tx:
        if not await tx.row(f"SELECT 1 {_UNWRITTEN}"):
            return
    async with db.write() as tx:
        notes = [
            Note(id_, kind, person_mark(id_, subject) if kind == "person" else subject)
            for id_, kind, subject in await tx.rows(f"SELECT id, kind, subject {_UNWRITTEN}")
        ]
        await asyncio.to_thread(append, home, notes)
        await tx.run("UPDATE erasure_notes SET subject = NULL WHERE subject IS NOT NULL")


def append(home: Home, notes: Iterable[Note]) -> None:
    file = home.folder / FILE
    try:
        with open(file, "a", encoding="ascii", opener=partial(os.open, mode=0o600)) as stream:
            # Each begins a line, in case a crash has cut the last one short.
            stream.writelines(f"\n{' '.join(note)};" for note in notes)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise StorageError(f"Cannot write to {file}: {error.strerror}.") from None


def read(home: Home) -> set[Note]:
    file = home.folder / FILE
    lines = file.read_text("ascii", "replace").splitlines() if file.exists() else []
    found = [_LINE.fullmatch(line) for line in lines if line]
    if None in found:
        log.warning(
            "%s has %s, which cannot count.", file, counted(found.count(None), "damaged line")
        )
    return {Note(*line.groups()) for line in found if line}
