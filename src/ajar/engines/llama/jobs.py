"""What a model's worker does: speak, and weigh options."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from ajar.engines.adapters import Adapter
from ajar.engines.engine import FIRST
from ajar.engines.llama.cache import Cache, Strand
from ajar.engines.llama.chat import Step
from ajar.engines.llama.sampling import Dice


@dataclass(eq=False, kw_only=True)
class _Job:
    adapter: Adapter | None = None
    """It can change while the job runs, and then holds from the next token."""
    first: bool = field(default_factory=FIRST.get)
    start: list[int] = field(default_factory=list)
    """The first of its steps, which come from templates alone."""
    read: int = 0
    """The tokens of its prompt that had to be read."""
    done: "Future[Adapter | None]" = field(default_factory=Future)
    """Gives the adapter that was really applied while it ran."""


@dataclass(eq=False)
class Speech(_Job):
    steps: list[Step]
    dice: Dice
    room: int
    """The tokens left in the context, which is the only limit on its length."""
    tokens: list[int] = field(default_factory=list)
    cut: bool = False


@dataclass(eq=False)
class Weighing(_Job):
    steps: list[Step]
    spellings: Mapping[tuple[int, ...], str]
    """Each way to write an option, and the option. None is the start of another."""
    odds: dict[str, float] = field(default_factory=dict)


Job = Speech | Weighing


def weigh(
    cache: Cache, strand: Strand, spellings: Mapping[tuple[int, ...], str]
) -> dict[str, float]:
    """The chance of each option under decoding that is constrained to them all.

    Tokens are decoded only while they leave more than one option open.
    """
    options = set(spellings.values())
    if len(options) == 1:
        return dict.fromkeys(options, 1.0)
    branches: dict[int, dict[tuple[int, ...], str]] = defaultdict(dict)
    for tokens, option in spellings.items():
        branches[tokens[0]][tokens[1:]] = option
    logits = cache.logits(strand)[list(branches)].astype(np.float64)
    chances = np.exp(logits - logits.max())
    odds, length = dict.fromkeys(options, 0.0), len(strand.steps)
    for (token, rest), chance in zip(branches.items(), chances / chances.sum(), strict=True):
        if len(set(rest.values())) > 1:
            cache.rewind(strand, length)
            cache.feed([(strand, [token])])
        for option, share in weigh(cache, strand, rest).items():
            odds[option] += float(chance) * share
    return odds
