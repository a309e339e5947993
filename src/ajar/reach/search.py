"""One literal search of a folder. It follows no link and never enters the house.

Every name is opened relative to a folder that is already open, so a link put in place during the
search is not followed either.
"""

import asyncio
import os
import stat
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager

from ajar.house.home import Home
from ajar.reach.core.card import sha256
from ajar.reach.core.evidence import Findings, Gleaning
from ajar.reach.core.handoff import Stopped
from ajar.reach.core.policy import Declaration, Power, Scope

MAX_FILE_BYTES = 2**20
MAX_BYTES = 2**29
MAX_NAMES = 200_000
MAX_DEPTH = 32


class FolderSearch:
    declares = Declaration("literal search", (Power.READ,))

    def __init__(self, home: Home) -> None:
        self._home = home

    async def find(self, scope: Scope, text: str, secrets: Collection[str]) -> Findings:
        gleaning = Gleaning(scope, text, secrets)
        await asyncio.to_thread(lambda: _Walk(self._home, scope).search(gleaning))
        return gleaning.findings

    async def digest(self, scope: Scope, path: str) -> str | None:
        return await asyncio.to_thread(lambda: _Walk(self._home, scope).digest(path))


class _Walk:
    def __init__(self, home: Home, scope: Scope) -> None:
        self._scope = scope
        # Known by identity and not by name, since these may be links to files under the root.
        own = (home.folder, home.secrets_file, home.database_file, home.settings_file)
        self._own = [path.stat() for path in own if path.exists()]
        self._names = self._bytes = 0

    def search(self, gleaning: Gleaning) -> None:
        try:
            with self._opened(self._scope.root, None) as root:
                self._visit(root, "", gleaning)
        except OSError as error:
            raise Stopped(
                f"Cannot search {self._scope.root}: {error.strerror}. Nothing was sent."
            ) from None

    def digest(self, path: str) -> str | None:
        try:
            with ExitStack() as stack:
                opened = stack.enter_context(self._opened(self._scope.root, None))
                for name in path.split("/"):
                    opened = stack.enter_context(self._opened(name, opened))
                return sha256(_read(opened))
        except (OSError, ValueError):
            return None

    def _visit(self, folder: int, prefix: str, gleaning: Gleaning) -> None:
        with os.scandir(folder) as entries:
            for entry in entries:
                self._names += 1
                if self._names > MAX_NAMES or self._bytes > MAX_BYTES:
                    gleaning.findings.complete = False
                    return
                try:
                    self._take(entry, folder, prefix + entry.name, gleaning)
                except (OSError, ValueError):
                    gleaning.findings.skipped += 1

    def _take(self, entry: os.DirEntry[str], folder: int, path: str, gleaning: Gleaning) -> None:
        path.encode()  # raises for a name that is not UTF-8
        if entry.is_dir(follow_symlinks=False):
            if not self._scope.may_enter(path):
                return
            if path.count("/") >= MAX_DEPTH:
                gleaning.findings.complete = False
                return
            with self._opened(entry.name, folder) as below:
                self._visit(below, f"{path}/", gleaning)
        elif self._scope.may_inspect(path):
            if not entry.is_file(follow_symlinks=False):
                raise ValueError("a link, pipe or device")
            with self._opened(entry.name, folder) as file:
                data = _read(file)
            self._bytes += len(data)
            if b"\0" in data:
                raise ValueError("not text")
            gleaning.add(path, sha256(data), data.decode("utf-8-sig"))

    @contextmanager
    def _opened(self, name: str, folder: int | None) -> Iterator[int]:
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        try:
            status = os.fstat(descriptor)
            if any(os.path.samestat(status, own) for own in self._own):
                raise PermissionError(None, "it is the house's own")
            yield descriptor
        finally:
            os.close(descriptor)


def _read(descriptor: int) -> bytes:
    status = os.fstat(descriptor)
    # A file with a second name, a hard link, may be a secret under the other.
    if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1 or status.st_size > MAX_FILE_BYTES:
        raise ValueError("not a small, plain file")
    return os.read(descriptor, status.st_size)
