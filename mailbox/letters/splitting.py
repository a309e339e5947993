"""Splits a post into messages that Discord accepts."""

import re

from house.text import head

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
        start = head(text, lambda part: length(part + _CLOSE) <= MESSAGE_CHARACTERS)
        loose = (len(start) - len(start.rstrip("`"))) % 3
        start = start[: len(start) - loose]  # never in the middle of a fence
        fences = list(_FENCE.finditer(start))
        if len(fences) % 2 == 0:
            message, text = start, text[len(start) :]
        elif (opening := fences[-1]).start() > 0:
            message, text = text[: opening.start()], text[opening.start() :]
        else:
            message, text = start.removesuffix("\n") + _CLOSE, f"{opening[0]}\n{text[len(start) :]}"
        messages.append(message)
    return [message for message in (*messages, text) if message.strip()]


def length(text: str) -> int:
    """In UTF-16 units: the strictest way to count an emoji."""
    return len(text.encode("utf-16-le")) // 2
