"""The window's key. It is kept in the house's folder, so that a link lasts."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Self

import filelock

from ajar.house.home import Home

FILE = ".window-key"
"""A backup leaves out whatever begins with a dot."""


@dataclass(frozen=True)
class Key:
    secret: str

    @classmethod
    def of(cls, home: Home) -> Self:
        file = home.folder / FILE
        with filelock.FileLock(home.folder / "window.lock"):
            file.touch(0o600)
            if not re.fullmatch(rb"[0-9a-f]{32}", file.read_bytes()):
                file.write_text(secrets.token_hex(16))
            return cls(file.read_text())

    @property
    def path(self) -> str:
        """A browser sends a cookie to every port of a host. Other servers do not know this path."""
        return f"/{hashlib.sha256(self.secret.encode()).hexdigest()[:12]}/"

    def link(self, port: int) -> str:
        return f"http://127.0.0.1:{port}{self.path}?key={self.secret}"

    def is_(self, given: str) -> bool:
        return given.isascii() and secrets.compare_digest(given, self.secret)
