"""Changes stored texts and entries' bodies so that the chain still vouches for what is left."""

import json
import secrets
from collections.abc import Callable, Mapping

from house import record, texts
from house.database import Transaction

Change = tuple[str, int, str]
"""Whether it is a text or a body, which one, and a salted digest of what is left of it."""


async def of_text(tx: Transaction, text: int, left: str | None) -> Change:
    """The old salt goes too, and with it any way to test a guess at the original."""
    ((digest, old_salt, erased),) = await tx.rows(
        "SELECT digest, salt, erased FROM texts WHERE id = ?", text
    )
    salt = secrets.token_bytes(texts.SALT_BYTES)
    await tx.run(
        "UPDATE texts SET digest = ?, salt = ?, erased = 1, text = ? WHERE id = ?",
        texts.mark(digest, old_salt, erased),
        salt,
        left,
        text,
    )
    return "text", text, record.digest(salt.hex(), left)


async def of_body(tx: Transaction, seq: int, left: Mapping[str, object]) -> Change:
    salt, body = secrets.token_hex(8), record.canonical(left)
    await tx.run("UPDATE record_bodies SET salt = ?, body = ? WHERE seq = ?", salt, body, seq)
    return "body", seq, record.digest(salt, body)


async def note(tx: Transaction, made: list[Change], facts: Mapping[str, object]) -> int:
    """Puts the changes on the record. Any other change is tampering."""
    made = sorted(made)
    entry = await record.append(
        tx, record.Kind.ERASURE, record.HOUSE, {**facts, "changes": record.digest(made)}
    )
    await tx.run(
        "INSERT INTO erasures SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
        " json_extract(value, '$[2]') FROM json_each(?)",
        entry,
        json.dumps(made),
    )
    # FTS5 only masks a deleted word until its segments are merged.
    await tx.run("INSERT INTO texts_index (texts_index) VALUES ('optimize')")
    return entry


async def changes(tx: Transaction, entry: int) -> list[Change]:
    rows = await tx.rows(
        "SELECT of, id, remains FROM erasures WHERE entry = ? ORDER BY of, id", entry
    )
    return [tuple(row) for row in rows]


async def scrub(
    tx: Transaction, clean: Callable[[str], str], table: str, *columns: str, where: str = "true"
) -> None:
    """Passes columns of a package's own table through `clean`."""
    for column in columns:
        changed = []
        async for rows in tx.batches(
            f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL AND {where}"
        ):
            changed += [(left, id_) for id_, text in rows if (left := clean(text)) != text]
        for left, id_ in changed:
            await tx.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", left, id_)
