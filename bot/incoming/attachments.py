"""Reads the text files of a message, whatever type and encoding they are labelled with."""

import codecs
import email.message
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import charset_normalizer
import discord

from ajar.bot.session import Bot

LONG_PASTE = "message.txt"
"""What Discord makes of a text that is too long for a message."""

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it begins with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY = re.compile("[\x00-\x06\x0e-\x19]")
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
    text = next((text for text in _readings(data, file) if not _BINARY.search(text)), None)
    return text and re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))


def _readings(data: bytes, file: File) -> Iterator[str]:
    """The likeliest first. Discord's label is only its guess, and often wrong for UTF-8."""
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    label = file.charset or ""
    if marked or label.startswith("iso-2022"):  # which would pass for ASCII
        with suppress(UnicodeError, LookupError):
            yield data.decode(marked or label)
    text = data.decode("utf-8", "replace")
    # Other encodings hardly ever pass for UTF-8, so a few bad bytes are damage, such as a cut.
    if 4 * text.count("\ufffd") <= sum(not character.isascii() for character in text):
        yield text
    with suppress(UnicodeError, LookupError):
        yield data.decode("cp1252" if codecs.lookup(label).name == "iso8859-1" else label)
    if file.is_text:
        guesses = charset_normalizer.from_bytes(data)
        # A short Western text fits many encodings equally well.
        western = [guess for guess in guesses if "cp1252" in guess.could_be_from_charset]
        yield from map(str, [*western, *guesses])
