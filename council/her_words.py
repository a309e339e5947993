"""Looks a passage up among the words that she is on record as having said."""

from council.seats import SEATS
from house import record
from house.database import Transaction
from house.trace import as_phrase

_SPEECH = ("thought", "voice", "integration", "weave", "answer", "seed", "transmission")


async def source_of(tx: Transaction, passage: str) -> str | None:
    """The whole utterance that holds `passage` verbatim, spacing aside.

    What she said with a member's message in view is private, and is not searched.
    """
    passage = " ".join(passage.split())
    rows = await tx.rows(
        "SELECT texts.text FROM texts_index JOIN texts ON texts.id = texts_index.rowid"
        " JOIN calls ON calls.id = texts.call AND calls.words = texts.id"
        " WHERE texts_index MATCH ? AND NOT heard_member AND during != 'wake'"
        " AND seat IN (SELECT value FROM json_each(?))"
        " AND purpose IN (SELECT value FROM json_each(?))"
        " ORDER BY texts_index.rowid DESC LIMIT 200",
        as_phrase(passage),
        record.canonical(SEATS),
        record.canonical(_SPEECH),
    )
    return next((row[0] for row in rows if passage in " ".join(row[0].split())), None)
