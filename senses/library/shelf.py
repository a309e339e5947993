"""Keeps the index in step with the folder, off the council's path."""

import asyncio
import os
import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ajar.house.apart import apart
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.text import storable
from ajar.senses.library import index, indexing
from ajar.senses.library.indexing import File

T = TypeVar("T")

FOLDER = "library"
SOON_BYTES = 2_000_000
"""Whoever asks for the library waits for new files if they are this small."""
NICE = 19
STALLED_SECONDS = 3600
# What lies beside a saved page or in an e-book reader's folders, and is no book.
_SIDECARS = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".css", ".js", ".opf", ".db", ".ini")


@dataclass(frozen=True)
class Shelf:
    home: Home

    @property
    def folder(self) -> Path:
        return self.home.folder / FOLDER

    @property
    def index_file(self) -> Path:
        return self.home.folder / "library.db"

    def is_bare(self) -> bool:
        return next(_files(self.folder), None) is None

    async def ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        def asking() -> T:
            with index.opened(self.index_file) as connection:
                return question(connection)

        return await asyncio.to_thread(asking)

    async def waiting(self) -> list[File]:
        """New and changed files, the smallest first. What has changed or gone leaves the shelf."""

        def compare(connection: sqlite3.Connection) -> list[File]:
            known = dict(connection.execute("SELECT path, stamp FROM books WHERE path NOT NULL"))
            found = {file.name: file for file in _files(self.folder)}
            for name, stamp in known.items():
                if name in found and found[name].stamp == stamp:
                    del found[name]
                else:
                    connection.execute(
                        "UPDATE books SET path = NULL WHERE path = ? AND stamp = ?", (name, stamp)
                    )
            return sorted(found.values(), key=lambda file: (file.size, file.name))

        return [] if self.is_bare() and not self.index_file.exists() else await self.ask(compare)

    async def catch_up(self, seconds: float) -> bool:
        """So that a note that was just saved is there. False if files are left for later."""
        with suppress(TimeoutError, AjarError):
            async with asyncio.timeout(seconds):
                while (waiting := await self.waiting()) and _little(waiting):
                    await self._read(waiting)
                return not waiting
        return False

    async def read_some(self) -> bool:
        """False if there was nothing to do."""
        waiting = await self.waiting()
        if not (waiting or (self.index_file.exists() and await self.ask(_has_leftovers))):
            return False
        try:
            await self._read(waiting)
        except AjarError:
            if not (unread := [file for file in await self.waiting() if file in waiting]):
                raise
            await self._read_alone(unread[0])
        return True

    async def _read_alone(self, file: File) -> None:
        """A file gets the blame for a crash only if it causes a second."""
        try:
            await self._read([file])
        except index.Unusable:
            raise
        except AjarError:
            why = "Reading it crashed, or took too much time or memory."
            await self.ask(lambda connection: indexing.store(connection, file, why))

    async def _read(self, files: list[File]) -> None:
        nice = 0 if _little(files) else NICE
        job = f"{indexing.__name__}:update", self.index_file, files, nice
        await apart("Reading the library", *job, seconds=STALLED_SECONDS)


def _little(files: list[File]) -> bool:
    return sum(file.size for file in files) <= SOON_BYTES


def _has_leftovers(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM books WHERE path IS NULL").fetchone())


def _files(folder: Path, within: str = "") -> Iterator[File]:
    """Nothing hidden. What cannot be a book comes with the reason."""
    try:
        entries = list(os.scandir(folder / within))
    except OSError as error:
        if within or folder.exists():
            yield File(storable(within) or ".", folder, 0, "", f"{error.strerror}.")
        return
    for entry in entries:
        name = within + entry.name
        if entry.name.startswith((".", "~$")) or name.lower().endswith(_SIDECARS):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files(folder, f"{name}/")
            continue
        with suppress(FileNotFoundError):
            found = entry.stat(follow_symlinks=False)
            stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
            # A link could lead to the house's own files, and she may repeat what she reads.
            problem = "" if stat.S_ISREG(found.st_mode) else "It is a link or a pipe. Copy it in."
            yield File(storable(name), Path(entry.path), found.st_size, stamp, problem)
