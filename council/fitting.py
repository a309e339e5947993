"""Makes prompts fit their context by design, and says so wherever something is left out."""

from collections.abc import Sequence
from dataclasses import replace

from council.nova import note
from engines.engine import Engine, size
from house.prompt import Block, Prompt
from house.text import head

NOTE_TOKENS = 70
"""Room for one announcement of a cut."""


def room_beside(engine: Engine, prompt: Prompt) -> int:
    """The tokens that can be added to `prompt`, with a quarter of the context left to answer in."""
    return engine.context * 3 // 4 - size(engine, prompt)


def cost(engine: Engine, *blocks: Block) -> int:
    return sum(engine.count(f"{block}\n\n") for block in blocks)


def start_of(engine: Engine, block: Block, tokens: int) -> Block:
    """As much of the block as fits, ending at a natural break."""
    text = head(block.text, lambda text: cost(engine, replace(block, text=text)) <= tokens)
    return replace(block, text=text)


def fitted(engine: Engine, block: Block, tokens: int) -> list[Block]:
    """The block whole, or its start and a note that the rest did not fit."""
    if cost(engine, block) <= tokens:
        return [block]
    start = start_of(engine, block, tokens - NOTE_TOKENS)
    told = f"(That is the first {len(start.text)} of {len(block.text)} characters. No more fits.)"
    return [start, note(told)]


def shared(engine: Engine, blocks: Sequence[Block], tokens: int) -> list[Block]:
    """All the blocks, in order. Short ones stay whole, and long ones share what is left equally."""
    shares = {}
    for left, block in zip(
        range(len(blocks), 0, -1), sorted(blocks, key=lambda b: cost(engine, b)), strict=True
    ):
        shares[block] = min(cost(engine, block), tokens // left)
        tokens -= shares[block]
    return [part for block in blocks for part in fitted(engine, block, shares[block])]
