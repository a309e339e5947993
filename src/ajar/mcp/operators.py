"""What cards and changes share, since an operator decides on both."""

import json
from typing import Any

from ajar.house.errors import UsageError
from ajar.house.text import one_line

ID_CHARACTERS = 16
WHERE = "`ajar tools`, or `/tools` on Discord,"


def visible(value: object, **layout: Any) -> str:
    """As JSON, with every character that a reader would not see spelled out."""
    text = json.dumps(value, ensure_ascii=False, **layout)
    return "".join(c if _shows(c) else json.dumps(c)[1:-1] for c in text)


def signed(by: str) -> str:
    if not (name := one_line(by, 100)):
        raise UsageError("Give your name, for the record.")
    return name


def _shows(character: str) -> bool:
    is_selector = "\ufe00" <= character <= "\ufe0f" or character >= "\U000e0000"
    return character == "\n" or (character.isprintable() and not is_selector)
