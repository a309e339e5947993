"""What she has lately opened, which her next cycle and her replies get too."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ajar.council.turn.moves import MAILBOX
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
    at: float
    block: Block


async def remember(
    tx: Transaction, channel: str, blocks: Sequence[Block | StoredBlock], letter: int | None = None
) -> None:
    """It takes the place of what a cycle has had from the channel. `letter` is erased with it."""
    await tx.run("DELETE FROM opened WHERE channel = ? AND heard", channel)
    for block in reversed(blocks):  # a channel lists its newest first
        await tx.run(
            "INSERT OR REPLACE INTO opened (channel, text, source, from_member, at)"
            " VALUES (?, ?, ?, ?, ?)",
            channel,
            await text_store.keep(tx, block.text, block.source, WritePath.OPENED, letter=letter),
            block.source,
            block.from_member,
            tx.now,
        )


async def lately(tx: Transaction) -> list[Opened]:
    """What she last had from each channel, newest first."""
    return await _where(tx, "true")


async def since_last_cycle(tx: Transaction) -> list[Opened]:
    """Newest first."""
    return await _where(tx, "NOT heard")


async def forget_up_to(tx: Transaction, newest: int) -> None:
    """No later cycle gets these."""
    await tx.run("UPDATE opened SET heard = 1 WHERE id <= ? AND NOT heard", newest)


async def _where(tx: Transaction, test: str) -> list[Opened]:
    rows = await tx.rows(
        "SELECT opened.id, channel, opened.at, source, texts.text, from_member FROM opened"
        f" JOIN texts ON texts.id = opened.text WHERE texts.text IS NOT NULL AND {test}"
        " ORDER BY opened.id DESC"
    )
    return [
        Opened(
            id_,
            channel,
            at,
            Block(WritePath.OPENED, source, text, _lead(channel), "quoted", bool(from_member)),
        )
        for id_, channel, at, source, text, from_member in rows
    ]


def _lead(channel: str) -> str:
    return "A member wrote, in an open letter:" if channel == MAILBOX else f"Opened on {channel}:"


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
