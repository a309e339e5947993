"""Splits a post into messages that Discord accepts."""

import re

from ajar.house.text import head

MESSAGE_CHARACTERS = 2000

_FENCE = re.compile(r"```(?:[\w+#.-]{1,20}(?=\n))?")
_CLOSE = "\n```"


def split_post(text: str) -> list[str]:
    """Messages that end at natural breaks, none of them blank.

    A code block moves whole to the next message. One that is too long for any message is closed
    at the break and opened again after it.
    """
    messages = []
    while length(text) > MESSAGE_CHARACTERS:
        message, text = _first_message(text)
        messages.append(message)
    return [message for message in (*messages, text) if message.strip()]


def _first_message(text: str) -> tuple[str, str]:
    """It, and the rest."""
    window = text[: MESSAGE_CHARACTERS + 1]
    start = head(window, lambda part: length(part + _CLOSE) <= MESSAGE_CHARACTERS)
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
