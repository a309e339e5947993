"""Measures how much of some text has been said before, by its runs of words."""

import re
from collections import Counter
from collections.abc import Iterable

PHRASE_WORDS = 3

Phrase = tuple[str, ...]


def phrases(text: str) -> list[Phrase]:
    """Each run of three words. A shorter text is one phrase."""
    words = re.findall(r"\w+", text.casefold())
    starts = range(max(len(words) - PHRASE_WORDS + 1, 1))
    return [tuple(words[start : start + PHRASE_WORDS]) for start in starts]


def repetition(texts: Iterable[str]) -> float:
    """The share of all phrases that repeat one before them, in the same text or another."""
    counts = Counter(phrase for text in texts for phrase in phrases(text))
    return 1 - len(counts) / counts.total()
