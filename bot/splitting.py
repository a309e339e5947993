"""Splits a post into messages that Discord accepts."""

import io
import re
from typing import Any

import discord

from ajar.house.text import head

MESSAGE_CHARACTERS = 2000
MOST_MESSAGES = 5
FILE_BYTES = 8_000_000
"""Within Discord's 10 MiB."""
FILE_NAME = "the-rest.txt"

_FENCE = re.compile(r"```(?:[\w+#.-]{1,20}(?=\n))?")
_CLOSE = "\n```"
_SPLIT_MARKUP = re.compile(r"(?<=.)<[^<>\s]{0,80}\Z", re.DOTALL)


def split_post(text: str) -> list[str]:
    """Messages that end at natural breaks, none of them blank.

    A code block moves whole to the next message. One that is too long for any message is closed
    at the break and opened again after it. Past a few messages, the rest is left for a file.
    """
    parts: list[str] = []
    while length(text[: MESSAGE_CHARACTERS + 1]) > MESSAGE_CHARACTERS:
        if len(parts) < MOST_MESSAGES:
            part, text = _first_message(
                text if text[:MESSAGE_CHARACTERS].strip() else text.lstrip()
            )
        else:
            part = text.encode()[:FILE_BYTES].decode(errors="ignore")
            text = text[len(part) :]
        parts += [part] if part.strip() else []
    return [*parts, text] if text.strip() else parts


def as_message(part: str) -> dict[str, Any]:
    """What to send. A preview would have Discord fetch any link that a model was led to write."""
    if length(part) <= MESSAGE_CHARACTERS:
        return {"content": part, "suppress_embeds": True}
    return {"file": discord.File(io.BytesIO(part.encode()), FILE_NAME), "suppress_embeds": True}


def _first_message(text: str) -> tuple[str, str]:
    """It, and the rest."""
    window = text[: MESSAGE_CHARACTERS + 1]
    start = head(window, lambda part: length(part + _CLOSE) <= MESSAGE_CHARACTERS)
    start = _SPLIT_MARKUP.sub("", start) if start != text else start  # such as a custom emoji
    loose = (len(start) - len(start.rstrip("`"))) % 3
    start = start[: len(start) - loose]  # never in the middle of a fence
    fences = list(_FENCE.finditer(start))
    if len(fences) % 2 == 0:
        return start, text[len(start) :]
    opening = fences[-1]
    end = text.find("```", len(start)) + 3
    if end > len(start) and length(text[:end]) <= MESSAGE_CHARACTERS:
        return text[:end], text[end:]
    if opening.start() > 0:
        return text[: opening.start()], text[opening.start() :]
    return start.removesuffix("\n") + _CLOSE, f"{opening[0]}\n{text[len(start) :]}"


def length(text: str) -> int:
    """In UTF-16 units: the strictest way to count an emoji."""
    return len(text.encode("utf-16-le")) // 2
