"""All that she sees of unopened mail: a count and the senders."""

import json
from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.text import counted

NAMES_SHOWN = 3


@dataclass(frozen=True)
class Envelope:
    letters: int
    senders: int
    names: tuple[str, ...]
    """The few who have waited longest."""
    unanswered: int
    """Letters that she saw and left, which she could shelve."""

    def __str__(self) -> str:
        names = [json.dumps(name, ensure_ascii=False) for name in self.names]
        if others := self.senders - len(names):
            names.append(f"and {counted(others, 'other')}")
        return f"{counted(self.letters, 'sealed letter')} from {', '.join(names)}"


async def waiting_count(tx: Transaction) -> int:
    return int(await tx.value("SELECT count(*) FROM letters WHERE state = 'waiting'"))


async def envelope(tx: Transaction) -> Envelope | None:
    """None when no letter waits."""
    ((letters, senders, unanswered),) = await tx.rows(
        "SELECT count(*), count(DISTINCT sender_id), sum(seen) FROM letters WHERE state = 'waiting'"
    )
    if not letters:
        return None
    names = await tx.rows(
        "SELECT sender FROM letters WHERE id IN (SELECT min(id) FROM letters"
        " WHERE state = 'waiting' GROUP BY sender_id ORDER BY 1 LIMIT ?) ORDER BY id",
        NAMES_SHOWN,
    )
    return Envelope(letters, senders, tuple(row[0] for row in names), unanswered)
