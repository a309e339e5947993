"""A budget of tokens that blocks are taken out of, with every cut announced."""

from dataclasses import dataclass, replace

from ajar.engines.engine import Engine
from ajar.house.prompts.prompt import Block, cost, note, start_of

NOTE_TOKENS = 40
"""Room for one announcement of a cut."""
LEAST_TOKENS = 40
"""A shorter start of a text is not worth giving."""


@dataclass
class Space:
    engine: Engine
    tokens: int

    def cost(self, *blocks: Block) -> int:
        return cost(self.engine, *blocks)

    def whole(self, *blocks: Block) -> list[Block]:
        """All of the blocks, or none."""
        needed = self.cost(*blocks)
        if needed > self.tokens:
            return []
        self.tokens -= needed
        return list(blocks)

    def start(self, block: Block, at_most: int | None = None) -> Block | None:
        """As much of the block as fits beside a note, ending at a natural break."""
        tokens = min(self.tokens, at_most or self.tokens)
        if self.cost(block) > tokens:
            if tokens < self.cost(replace(block, text="")) + LEAST_TOKENS + NOTE_TOKENS:
                return None
            block = start_of(self.engine, block, tokens - NOTE_TOKENS)
            self.tokens -= NOTE_TOKENS
        self.tokens -= self.cost(block)
        return block

    def fitted(self, block: Block, at_most: int | None = None) -> list[Block]:
        """The block whole, or its start and a note that says so, or nothing."""
        start = self.start(block, at_most)
        if start is None or start == block:
            return [block] if start else []
        return [start, note(f"(The first {len(start.text)} of {len(block.text)} characters.)")]
