"""Guesses what speakers will say next, and chooses how many guesses a batch should carry.

A guess changes nothing that is said. Each token is still drawn from the model's own odds, and the
logits that follow a guess are used only if that very token was drawn.
"""

import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MOST_GUESSES = 4
"""In one batch. CPU kernels take rows in fours, so three rows can cost more than four."""
CHANCES = (0.0, 0.15, 0.4, 0.6, 0.75)
"""That a guess is drawn, by how many tokens before it match. Counted in SmolLM3-3B's output."""
FADING = 0.999
"""Times shrink at each step, so that a size which was slow once is tried again."""


@dataclass(frozen=True)
class Draft:
    tokens: list[int]
    chances: list[float]
    """For each token, that it and all before it are drawn."""


def draft(text: Sequence[int]) -> Draft:
    """What followed the last time that `text` ended as it does now."""
    tokens = np.array(text)
    places, matched = np.arange(1, len(tokens)), 0
    while matched < min(len(CHANCES) - 1, len(tokens)):
        alike = places[(places > matched) & (tokens[places - matched - 1] == tokens[-matched - 1])]
        if not alike.size:
            break
        places, matched = alike, matched + 1
    if not matched:
        return Draft([text[-1]] * MOST_GUESSES, [0.0] * MOST_GUESSES)
    chances = (CHANCES[min(matched + n, len(CHANCES) - 1)] for n in range(MOST_GUESSES))
    return Draft(
        list(itertools.islice(itertools.cycle(text[places[-1] :]), MOST_GUESSES)),
        list(itertools.accumulate(chances, operator.mul)),
    )


class Pace:
    """What a batch of each size takes on this machine, as learnt while it runs."""

    def __init__(self) -> None:
        self._seconds: dict[int, float] = {}

    def guesses(self, drafts: Sequence[Draft]) -> list[list[int]]:
        """The start of each draft, such that the batch should give the most tokens a second."""
        chances = [(chance, n) for n, one in enumerate(drafts) for chance in one.chances]
        likeliest = sorted(chances, reverse=True)[:MOST_GUESSES]

        def seconds_a_token(extra: int) -> float:
            expected = len(drafts) + sum(chance for chance, _ in likeliest[:extra])
            return self._seconds.get(len(drafts) + extra, 0.0) / expected

        taken = [n for _, n in likeliest[: min(range(len(likeliest) + 1), key=seconds_a_token)]]
        return [one.tokens[: taken.count(n)] for n, one in enumerate(drafts)]

    def took(self, rows: int, seconds: float) -> None:
        self._seconds = {size: FADING * known for size, known in self._seconds.items()}
        self._seconds[rows] = (self._seconds.get(rows, seconds) + seconds) / 2
