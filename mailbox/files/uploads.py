"""A file at the door, before it is fetched."""

import asyncio
import email.message
import mimetypes
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ajar.house.errors import UsageError
from ajar.house.text import one_line

_MEDIA = re.compile(r"(image|audio)/")
_NEITHER = re.compile(r"font/|application/(pdf|zip|rtf)")


@dataclass(frozen=True)
class Upload:
    name: str
    size: int
    read: Callable[[], Awaitable[bytes | None]]
    """None if it is gone."""
    source: str = ""
    """The same whenever the door is given this file again."""
    content_type: str | None = None
    description: str | None = None
    seconds: float = 0
    """As its sender's program says."""

    @classmethod
    def on_disk(cls, given: str | os.PathLike[str]) -> Self:
        path = Path(given)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113  (never raises)
            raise UsageError(f"There is no readable file at {one_line(str(path), 300)}.")
        return cls(path.name, path.stat().st_size, lambda: asyncio.to_thread(path.read_bytes))

    @property
    def charset(self) -> str | None:
        header = email.message.Message()
        header["Content-Type"] = self.content_type or ""
        return header.get_content_charset()

    @property
    def kind(self) -> str:
        """Discord often labels a file with no type, or with the one that says nothing."""
        if self.content_type and not self.content_type.startswith("application/octet-stream"):
            return self.content_type.lower()
        return mimetypes.guess_type(self.name)[0] or ""

    @property
    def is_text(self) -> bool:
        return self.kind.startswith("text/") or (self.may_be_text and self.charset is not None)

    @property
    def may_be_text(self) -> bool:
        return not (self.is_media or _NEITHER.match(self.kind) or self.kind.startswith("video/"))

    @property
    def is_media(self) -> bool:
        return bool(self.seconds or _MEDIA.match(self.kind))

    @property
    def may_be_media(self) -> bool:
        """Only a door's label tells a film from a recording. A name such as `a.webm` does not."""
        film = (self.content_type or "").startswith("video/")
        return self.is_media or not (self.is_text or film or _NEITHER.match(self.kind))
