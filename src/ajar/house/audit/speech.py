"""Which of the stored calls are the council's own speech."""

import sqlite3
from collections.abc import Sequence

from ajar.house.audit import record
from ajar.house.audit.purposes import Purpose
from ajar.house.audit.trace import as_phrase
from ajar.house.database import Transaction

# An allowlist: the dial's own calls name a move, and are not her speech.
PURPOSES = (
    Purpose.THOUGHT,
    Purpose.VOICE,
    Purpose.INTEGRATION,
    Purpose.WEAVE,
    Purpose.ANSWER,
    Purpose.SEED,
    Purpose.TRANSMISSION,
)

_SORTED = """
    WITH sorted AS (
        SELECT calls.id, words, CASE
            WHEN during = 'wake' OR seat NOT IN (SELECT value FROM json_each(?1)) THEN 'NOT_HERS'
            WHEN heard_member THEN 'HEARD_MEMBER'
            WHEN purpose NOT IN (SELECT value FROM json_each(?2)) THEN 'NOT_SPEECH'
            WHEN outcome = 'fault' THEN 'FAULT'
            WHEN words IS NULL THEN 'WORDLESS'
            WHEN json_extract(detail, '$.cut') IS NOT NULL THEN 'CUT'
            WHEN (SELECT erased FROM texts WHERE id = words) THEN 'ERASED'
        END AS reason
        FROM calls WHERE outcome IS NOT NULL AND calls.id > ?3
    )
"""


async def sorted_since(tx: Transaction, seats: Sequence[str], call: int) -> list[sqlite3.Row]:
    """Each later call, its words' id, and the first reason why it is no whole speech of hers."""
    return await tx.rows(f"{_SORTED} SELECT * FROM sorted ORDER BY id", *_hers(seats), call)


async def count_since(tx: Transaction, seats: Sequence[str], call: int) -> int:
    """How many different whole speeches she has made since."""
    query = f"{_SORTED} SELECT count(DISTINCT words) FROM sorted WHERE reason IS NULL"
    return int(await tx.value(query, *_hers(seats), call))


async def said_in(tx: Transaction, call: int) -> sqlite3.Row | None:
    """Its `at` and `text`, unless an erasure has touched that."""
    return await tx.row(
        "SELECT calls.at, text FROM calls JOIN texts ON texts.id = words"
        " WHERE calls.id = ? AND NOT erased",
        call,
    )


async def holding(tx: Transaction, seats: Sequence[str], phrase: str) -> list[str]:
    """The newest that hold these words in a row, and were made with no member's message in view."""
    rows = await tx.rows(
        "SELECT texts.text FROM texts_index JOIN texts ON texts.id = texts_index.rowid"
        " JOIN calls ON calls.id = texts.call AND calls.words = texts.id"
        " WHERE texts_index MATCH ? AND NOT heard_member AND during != 'wake'"
        " AND seat IN (SELECT value FROM json_each(?))"
        " AND purpose IN (SELECT value FROM json_each(?))"
        " ORDER BY texts_index.rowid DESC LIMIT 200",
        as_phrase(phrase),
        *_hers(seats),
    )
    return [row["text"] for row in rows]


async def seeds_written(tx: Transaction) -> set[int]:
    """The texts that she gave when a cycle asked her for the next seed."""
    rows = await tx.rows(
        "SELECT words FROM calls WHERE words IS NOT NULL AND purpose = 'seed' AND during = 'cycle'"
    )
    return {row["words"] for row in rows}


def _hers(seats: Sequence[str]) -> tuple[str, str]:
    return record.canonical(seats), record.canonical(PURPOSES)
