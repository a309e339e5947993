"""Stores each text once, however many prompts hold it, with how it first entered."""

import hashlib
import json
import secrets
from collections.abc import Iterable

from ajar.house.database import Transaction
from ajar.house.prompts.write_paths import WritePath

ERASED = "[erased]"
SALT_BYTES = 8


def fingerprint(text: str, letter: int | None = None) -> bytes:
    """What a text is looked up by. The same words are another text in each letter."""
    # No UTF-8 text starts with this byte.
    scope = b"" if letter is None else b"\xff%d:" % letter
    return hashlib.sha256(scope + text.encode()).digest()[:16]


def mark(digest: bytes, salt: bytes, erased: bool) -> bytes:
    """What seals know a text by. Erasure keeps this alone, which cannot confirm a guess."""
    return digest if erased else hashlib.sha256(salt + digest).digest()


def has_digest(digest: str) -> str:
    """An SQL test that can use the index, which holds only the start of each digest."""
    return f"substr(digest, 1, 4) = substr({digest}, 1, 4) AND digest = {digest}"


async def find(tx: Transaction, text: str) -> int | None:
    """Its id, if it is stored outside any letter."""
    return await _with_digest(tx, fingerprint(text))


async def keep(
    tx: Transaction,
    text: str,
    author: str,
    path: WritePath | None,
    call: int | None = None,
    letter: int | None = None,
) -> int:
    """The text's id. `path` is None for what a model has just said."""
    digest = fingerprint(text, letter)
    return int(
        await _with_digest(tx, digest)
        or await tx.value(
            "INSERT INTO texts (digest, salt, letter, text, at, author, path, call)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            digest,
            secrets.token_bytes(SALT_BYTES),
            letter,
            text,
            tx.now,
            author,
            path and path.label,
            call,
        )
    )


async def came_from_outside(
    tx: Transaction, sought: str, paths: Iterable[WritePath], but_not_from: Iterable[str]
) -> bool:
    """Whether a prompt held a match for the FTS5 query before any model said it, or by `paths`."""
    holding = (
        "FROM texts_index JOIN texts ON texts.id = texts_index.rowid WHERE texts_index MATCH ?"
    )
    return bool(
        await tx.value(f"SELECT path {holding} ORDER BY texts_index.rowid LIMIT 1", sought)
        or await tx.row(
            f"SELECT 1 {holding} AND path IN (SELECT value FROM json_each(?))"
            " AND author NOT IN (SELECT value FROM json_each(?)) LIMIT 1",
            sought,
            json.dumps([path.label for path in paths]),
            json.dumps(list(but_not_from)),
        )
    )


async def _with_digest(tx: Transaction, digest: bytes) -> int | None:
    found: int | None = await tx.value(f"SELECT id FROM texts WHERE {has_digest('?1')}", digest)
    return found
