"""The published pages. Each is a stored text, so an erasure reaches it."""

from dataclasses import dataclass

from ajar.house.database import Transaction

DIARY = "diary"


@dataclass(frozen=True)
class Page:
    cycle: int
    at: float
    text: str


async def latest(tx: Transaction, limit: int = -1) -> list[Page]:
    """Newest first."""
    rows = await tx.rows(
        "SELECT cycle, diary.at, text FROM diary CROSS JOIN texts ON texts.id = page"
        " WHERE text IS NOT NULL ORDER BY cycle DESC LIMIT ?",
        limit,
    )
    return [Page(*row) for row in rows]
