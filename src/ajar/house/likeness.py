"""Tells when two texts say much the same thing."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise

ALIKE = 0.6


def likeness(a: str, b: str) -> float:
    """The overlap of their word pairs (Dice's coefficient), from 0 to 1."""
    ours, theirs = _pairs(a), _pairs(b)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def alike(a: str, b: str) -> bool:
    return likeness(a, b) >= ALIKE


def echo(text: str, earlier: Iterable[str]) -> float:
    """The share of its word pairs that the earlier texts already had, from 0 to 1."""
    ours = _pairs(text)
    return len(ours.intersection(chain.from_iterable(map(_pairs, earlier)))) / len(ours)


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *re.findall(r"\w+", text.casefold()), ""]))
