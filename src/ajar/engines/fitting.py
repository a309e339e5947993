"""Makes prompts fit their context by design, and says so wherever something is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ajar.engines.engine import Engine, size
from ajar.house.prompts.prompt import Block, Prompt, cost, note, start_of

NOTE_TOKENS = 70
"""Room for one announcement of a cut."""
LEAST_TOKENS = 40
"""A shorter start of a text is not worth giving."""


def room_beside(engine: Engine, prompt: Prompt) -> int:
    """The tokens that can be added to `prompt`, with a quarter of the context left to answer in."""
    return engine.context * 3 // 4 - size(engine, prompt)


def fitted(engine: Engine, block: Block, tokens: int) -> list[Block]:
    """The block whole, or its start and a note that the rest did not fit."""
    if cost(engine, block) <= tokens:
        return [block]

    def told(shown: int) -> Block:
        return note(f"(That is the first {shown} of {len(block.text)} characters. No more fits.)")

    start = start_of(engine, block, tokens - cost(engine, told(len(block.text))))
    return [start, told(len(start.text))]


def shared(engine: Engine, blocks: Sequence[Block], tokens: int) -> list[Block]:
    """All the blocks, in order. Short ones stay whole, and long ones share what is left equally."""
    shares = [cost(engine, block) for block in blocks]
    for served, n in enumerate(sorted(range(len(blocks)), key=shares.__getitem__)):
        shares[n] = min(shares[n], tokens // (len(blocks) - served))
        tokens -= shares[n]
    return [part for pair in zip(blocks, shares, strict=True) for part in fitted(engine, *pair)]


@dataclass
class Space:
    """A budget of tokens, for blocks that are taken out of it one after another."""

    engine: Engine
    tokens: int

    def whole(self, *blocks: Block) -> list[Block]:
        """All of the blocks, or none."""
        if (needed := cost(self.engine, *blocks)) > self.tokens:
            return []
        self.tokens -= needed
        return list(blocks)

    def fitted(self, block: Block, at_most: int | None = None) -> list[Block]:
        """The block whole, or its start and a note that says so, or nothing."""
        tokens = min(self.tokens, at_most or self.tokens)
        least = cost(self.engine, replace(block, text="")) + LEAST_TOKENS + NOTE_TOKENS
        if tokens < least:
            return self.whole(block) if cost(self.engine, block) <= tokens else []
        return self.whole(*fitted(self.engine, block, tokens))

    def listed(self, *blocks: Block) -> list[Block]:
        """The first may take most of the space, and those that do not fit are counted."""
        listed: list[Block] = []
        self.tokens -= NOTE_TOKENS
        for n, block in enumerate(blocks, 1):
            share = None if n == len(blocks) else max(self.tokens * 2 // 3, 3 * NOTE_TOKENS)
            if not (shown := self.fitted(block, share)):
                return [*listed, note(f"({len(blocks) - n + 1} more do not fit.)")]
            listed += shown
        return listed
