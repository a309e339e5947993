"""The table of deep cycles."""

from dataclasses import dataclass

from ajar.council.seats import EXECUTIVE
from ajar.house.database import Transaction
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath


@dataclass(frozen=True)
class Begun:
    seed: int
    opened_to: int
    transmission: int | None


@dataclass(frozen=True)
class Answered:
    id: int
    at: float
    seed: str
    answer: str

    @property
    def conclusion(self) -> Block:
        lead = "What you concluded in your last deep cycle:"
        return Block(WritePath.CONCLUSION, EXECUTIVE, self.answer, lead, "quoted")


async def begin(tx: Transaction, begun: Begun) -> int:
    return int(
        await tx.value(
            "INSERT INTO cycles (at, seed, opened_to, transmission) VALUES (?, ?, ?, ?)"
            " RETURNING id",
            tx.now,
            begun.seed,
            begun.opened_to,
            begun.transmission,
        )
    )


async def how_begun(tx: Transaction, cycle: int) -> Begun:
    (row,) = await tx.rows("SELECT seed, opened_to, transmission FROM cycles WHERE id = ?", cycle)
    return Begun(*row)


async def end(tx: Transaction, cycle: int, outcome: str, answer: str | None) -> None:
    await tx.run(
        "UPDATE cycles SET outcome = ?, answer = ? WHERE id = ?",
        outcome,
        await text_store.find(tx, answer) if answer else None,
        cycle,
    )


async def unended(tx: Transaction) -> list[int]:
    return [row["id"] for row in await tx.rows("SELECT id FROM cycles WHERE outcome IS NULL")]


async def count(tx: Transaction) -> int:
    """How many have ended, which is also the number of the last."""
    last = await tx.value(
        "SELECT id FROM cycles WHERE outcome IS NOT NULL ORDER BY id DESC LIMIT 1"
    )
    return int(last or 0)


async def last_began(tx: Transaction, *, ended: bool = False) -> float | None:
    at: float | None = await tx.value(
        "SELECT at FROM cycles WHERE outcome IS NOT NULL OR NOT ? ORDER BY id DESC LIMIT 1", ended
    )
    return at


async def answered(tx: Transaction, limit: int) -> list[Answered]:
    """The newest cycles in which the executive spoke, newest first."""
    rows = await tx.rows(
        "SELECT cycles.id, cycles.at, coalesce(q.text, ?1), coalesce(a.text, ?1) FROM cycles"
        " JOIN seeds ON seeds.id = seed JOIN texts q ON q.id = seeds.text"
        " JOIN texts a ON a.id = answer WHERE answer IS NOT NULL ORDER BY cycles.id DESC LIMIT ?2",
        text_store.ERASED,
        limit,
    )
    return [Answered(*row) for row in rows]
