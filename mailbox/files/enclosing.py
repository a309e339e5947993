"""Fetches a letter's files as it arrives, at any door. No model looks at them here."""

import logging
from collections.abc import Sequence

from ajar.house.apart import apart
from ajar.house.decoding import decoded
from ajar.house.errors import AjarError
from ajar.house.messages import ENGLISH, say
from ajar.house.settings import Settings
from ajar.house.text import counted, one_line
from ajar.mailbox.files import LIMITS, File, Unread
from ajar.mailbox.files.uploads import Upload
from ajar.mailbox.intake import Incoming

log = logging.getLogger(__name__)

LONG_PASTE = "message.txt"
"""What Discord makes of a text that is too long for a message."""
COPY_SECONDS = 60

_BYTES_PER_CHARACTER = 4


async def enclose(
    settings: Settings,
    letter: Incoming,
    parts: Sequence[str | Upload],
    known: Sequence[File] | None = (),
) -> Incoming:
    """The letter with `parts` as its paragraphs. A picture or a voice note is one line there.

    Those that are `known` are not fetched again. With None, only text is taken.
    """
    # One character more is allowed for a byte-order mark.
    room = _BYTES_PER_CHARACTER * (settings.mail.max_characters + 1)
    if sum(part.size for part in parts if isinstance(part, Upload) and part.is_text) > room:
        return letter.but(oversized=True)
    paragraphs: list[str] = []
    files: list[File] = []
    unread: list[Unread] = []
    for part in parts:
        if isinstance(part, str):
            paragraphs.append(part)
            continue
        name = one_line(part.name, 100)
        data = await part.read() if part.may_be_text and part.size <= room else None
        text = None if data is None else decoded(data, part.charset or "", guess=part.is_text)
        if text is not None:
            paragraphs.append(text if name == LONG_PASTE else f"[Attachment {name}]\n{text}")
            continue
        if name == LONG_PASTE:
            return letter.but(objection=say(letter.language, "letter.paste_lost", file=LONG_PASTE))
        copy = "unknown" if known is None else await _copy(part, data, files, known)
        if isinstance(copy, str):
            unread.append(Unread(name, copy))
            why = unread[-1].reason(ENGLISH) if unread[-1].past_a_limit else ""
            paragraphs.append(unreadable(f"Attachment {name}", part.description, why))
        else:
            files.append(file := File(len(files) + 1, name, part.source, *copy))
            length = f", {counted(round(file.seconds), 'second')}" if file.seconds else ""
            paragraphs.append(f"[{file.label}: {name}{length}{_described(part.description)}]")
    return letter.but(body="\n\n".join(filter(None, paragraphs)), files=files, unread=unread)


def unreadable(what: str, description: str | None = None, why: str = "") -> str:
    return f"[{what}: not readable{why and f'. {why[:-1]}'}{_described(description)}]"


def _described(description: str | None) -> str:
    return f". It is described as: {one_line(description, 1024)}" if description else ""


async def _copy(
    upload: Upload, data: bytes | None, before: Sequence[File], known: Sequence[File]
) -> tuple[float | None, bytes] | str:
    """As `copying.copy_of`. Whatever its label shows to be past a limit is never fetched."""
    for file in known:
        if file.source == upload.source:
            return file.seconds, file.data
    seconds_left = 60 * LIMITS["minutes"] - sum(file.seconds or 0 for file in before)
    if not upload.may_be_media:
        return "unknown"
    if upload.size > LIMITS["megabytes"] * 10**6:
        return "megabytes" if upload.is_media else "unknown"
    if len(before) == LIMITS["files"]:
        return "files"
    if upload.seconds >= seconds_left + 1:
        return "minutes"
    if (data := data or await upload.read()) is None:
        return "gone"
    try:
        copy: tuple[float | None, bytes] | str = await apart(
            "Copying", f"{__package__}.copying:copy_of", data, seconds_left, seconds=COPY_SECONDS
        )
    except AjarError as error:
        log.debug("A letter's file is not readable. %s", error)
        return "unknown"
    return copy
