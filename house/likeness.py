"""Tells when two texts say much the same thing."""

import re
from itertools import pairwise

ALIKE = 0.6


def likeness(a: str, b: str) -> float:
    """The overlap of their word pairs (Dice's coefficient), from 0 to 1."""
    ours, theirs = _pairs(a), _pairs(b)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def alike(a: str, b: str) -> bool:
    return likeness(a, b) >= ALIKE


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *re.findall(r"\w+", text.casefold()), ""]))
