"""Each act of force. Its reason is never public: any word of it could be a member's nickname."""

from dataclasses import dataclass

from ajar.house.audit.record import Kind
from ajar.house.database import Transaction
from ajar.house.prompts.write_paths import WritePath
from ajar.pages.facts import entries_of, fact


@dataclass(frozen=True)
class Act:
    entry: int
    at: int | None
    by: str
    act: str | None
    ended_at: int | None
    """Of a pause."""


async def gather(tx: Transaction) -> list[Act]:
    """Newest first."""
    rows = await tx.rows(
        f"SELECT seq, at, actor, {fact('act')}, iif({fact('act')} = ?,"
        f" (SELECT at FROM {entries_of(Kind.RESUME)} WHERE seq > f.seq ORDER BY seq), NULL)"
        f" FROM {entries_of(Kind.FORCE)} f ORDER BY seq DESC",
        WritePath.PAUSE.label,
    )
    return [Act(*row) for row in rows]
