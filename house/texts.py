"""Stores each text once, however many prompts hold it, with how it first entered."""

import hashlib

from house.database import Transaction
from house.paths import WritePath

ERASED = "[erased]"


def fingerprint(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


async def keep(
    tx: Transaction, text: str, author: str, path: WritePath | None, call: int | None = None
) -> int:
    """The text's id. `path` is None for what a model has just said."""
    digest = fingerprint(text)
    return int(
        await tx.value("SELECT id FROM texts WHERE digest = ?", digest)
        or await tx.value(
            "INSERT INTO texts (digest, text, at, author, path, call) VALUES (?, ?, ?, ?, ?, ?)"
            " RETURNING id",
            digest,
            text,
            tx.now,
            author,
            path and path.label,
            call,
        )
    )
