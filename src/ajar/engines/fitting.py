"""Makes prompts fit their context by design, and says so wherever something is left out."""

from collections.abc import Sequence

from ajar.engines.engine import Engine, size
from ajar.house.prompts.prompt import Block, Prompt, cost, note, start_of

NOTE_TOKENS = 70
"""Room for one announcement of a cut."""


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
