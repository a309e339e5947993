"""Tells a letter's language. Unless it is named, a small model answers a short one in English."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from ajar.council.nova import Nova
from ajar.house.prompts.prompt import Block
from ajar.house.settings.council import language_name

COMMON = "ar de es fr he hi it ja ko nl pl pt ru sv th tr uk vi zh"
LIKELY, SURE = 0.3, 0.95
"""The odds that a common language needs, and any other: "hello there" passes for Sesotho."""
CHARACTERS = 1000

_LABEL = re.compile(r"^\[.*\]$", re.MULTILINE)
"""The house's line above a forward, a file, or the words of a voice note."""


async def in_theirs(nova: Nova, messages: Sequence[str]) -> list[Block]:
    """The line that asks for a reply in their language, if one is needed."""
    tongue = await asyncio.to_thread(written_in, messages)
    return [nova.frame("language", language=tongue)] if tongue else []


def written_in(messages: Sequence[str]) -> str | None:
    """None for English, or if unsure. What its sender typed counts before what they enclosed."""
    pieces = [_LABEL.split(message) for message in messages]
    typed = " ".join(first for first, *_ in pieces).strip()
    text = typed or " ".join(piece for _, *rest in pieces for piece in rest)
    code, odds = _identifier().classify(text[:CHARACTERS])
    if code != "en" and odds >= (LIKELY if code in COMMON.split() else SURE):
        with suppress(ValueError):
            return language_name(code)
    return None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to load

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The others are mostly dialects, which take a short text from their language.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier
