"""The readings that the senses keep, and how each source's last try went."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from ajar.house.database import Transaction


@dataclass(frozen=True)
class Standing:
    heard_at: float | None = None
    """When it last answered, if only to say that nothing had changed."""
    failure: str | None = None
    failures: int = 0
    """In a row."""
    not_before: float = 0
    newest: int | None = None
    """The id of its last reading."""


async def standings(tx: Transaction, sense: str) -> dict[str, Standing]:
    rows = await tx.rows(
        "SELECT source, heard_at, failure, failures, not_before,"
        " (SELECT max(id) FROM sense_readings WHERE source = s.source)"
        " FROM sense_sources AS s WHERE sense = ?",
        sense,
    )
    return {source: Standing(*rest) for source, *rest in rows}


async def readings(tx: Transaction, source: str) -> list[str]:
    """Newest first."""
    rows = await tx.rows(
        "SELECT body FROM sense_readings WHERE source = ? ORDER BY id DESC", source
    )
    return [row["body"] for row in rows]


async def heard(tx: Transaction, sense: str, source: str) -> None:
    await tx.run(
        "INSERT INTO sense_sources (source, sense, heard_at) VALUES (?, ?, ?) ON CONFLICT DO"
        " UPDATE SET heard_at = excluded.heard_at, failure = NULL, failures = 0, not_before = 0",
        source,
        sense,
        tx.now,
    )


async def add(tx: Transaction, source: str, body: str, keep: int) -> None:
    await tx.run("INSERT INTO sense_readings (source, body) VALUES (?, ?)", source, body)
    await tx.run(
        "DELETE FROM sense_readings WHERE id IN"
        " (SELECT id FROM sense_readings WHERE source = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        source,
        keep,
    )


async def failed(tx: Transaction, sense: str, source: str, why: str, not_before: float) -> None:
    await tx.run(
        "INSERT INTO sense_sources (source, sense, failure, failures, not_before)"
        " VALUES (?, ?, ?, 1, ?) ON CONFLICT DO UPDATE SET"
        " failure = excluded.failure, failures = failures + 1, not_before = excluded.not_before",
        source,
        sense,
        why,
        not_before,
    )


async def forget_all_but(tx: Transaction, sense: str, sources: Collection[str]) -> None:
    await tx.run(
        "DELETE FROM sense_sources"
        " WHERE sense = ? AND source NOT IN (SELECT value FROM json_each(?))",
        sense,
        json.dumps(list(sources)),
    )
