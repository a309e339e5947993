"""What she has opened since the last cycle, which the next one's voices and executive get too."""

from collections import Counter
from dataclasses import dataclass

from ajar.engines.engine import Engine
from ajar.engines.fitting import NOTE_TOKENS, fitted
from ajar.house.audit.calls import StoredBlock
from ajar.house.database import Transaction
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block, cost, note
from ajar.house.prompts.write_paths import WritePath

SMALLEST_PART = 3 * NOTE_TOKENS


@dataclass(frozen=True)
class Opened:
    id: int
    channel: str
    block: Block


async def remember(tx: Transaction, channel: str, blocks: list[StoredBlock]) -> None:
    for block in reversed(blocks):  # a channel lists its newest first
        await tx.run(
            "INSERT OR REPLACE INTO opened (channel, text, source, from_member)"
            " VALUES (?, ?, ?, ?)",
            channel,
            await text_store.keep(tx, block.text, block.source, WritePath.OPENED),
            block.source,
            block.from_member,
        )


async def since_last_cycle(tx: Transaction) -> list[Opened]:
    """Newest first."""
    rows = await tx.rows(
        "SELECT opened.id, channel, source, texts.text, from_member FROM opened"
        " JOIN texts ON texts.id = opened.text WHERE texts.text IS NOT NULL ORDER BY opened.id DESC"
    )
    return [
        Opened(
            id_,
            channel,
            Block(
                WritePath.OPENED, source, text, f"Opened on {channel}:", "quoted", bool(from_member)
            ),
        )
        for id_, channel, source, text, from_member in rows
    ]


async def forget_up_to(tx: Transaction, newest: int) -> None:
    await tx.run("DELETE FROM opened WHERE id <= ?", newest)


def within(engine: Engine, opened: list[Opened], tokens: int) -> list[Block]:
    """The newest that fit, and a note that names the rest."""
    blocks: list[Block] = []
    tokens -= 2 * NOTE_TOKENS
    for n, item in enumerate(opened):
        if cost(engine, item.block) > tokens and tokens < SMALLEST_PART:
            rest = Counter(left.channel for left in opened[n:])
            names = ", ".join(f"{count} from {channel}" for channel, count in rest.items())
            return [*blocks, note(f"(Also opened, and left out for lack of room: {names}.)")]
        taken = fitted(engine, item.block, tokens)
        blocks += taken
        tokens -= cost(engine, *taken)
    return blocks
