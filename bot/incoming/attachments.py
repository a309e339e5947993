"""Reads the text files of a message, whatever type and encoding they are labelled with."""

import email.message
import mimetypes
import re
from dataclasses import dataclass

import discord

from ajar.bot.session import Bot
from ajar.house.decoding import decoded

LONG_PASTE = "message.txt"
"""What Discord makes of a text that is too long for a message."""

_NEVER_TEXT = re.compile(r"(image|audio|video|font)/|application/(pdf|zip|rtf)")


@dataclass(frozen=True)
class File:
    name: str
    url: str
    size: int
    content_type: str | None
    description: str | None = None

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
        return not _NEVER_TEXT.match(self.kind)


async def text_of(bot: Bot, file: File) -> str | None:
    """None if it is gone, or is no text."""
    try:
        # Not `Attachment.read`: after a retry, the connection that brought it may be closed.
        data = await bot.http.get_from_cdn(file.url)
    except (discord.NotFound, discord.Forbidden):
        return None
    return decoded(data, file.charset or "", guess=file.is_text)
