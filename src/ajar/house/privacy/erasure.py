"""Erases a person from stored texts and entries' bodies, so that the chain vouches for the rest."""

import json
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.prompts import text_store
from ajar.house.prompts.text_store import ERASED

Clean = Callable[[str], str]
Change = tuple[str, int, str]
"""Whether it is a text or a body, which one, and a salted digest of what is left of it."""


async def erase(
    tx: Transaction,
    left: Mapping[int, str | None],
    clean: Clean,
    first: Mapping[int, Clean],
    echoes: Collection[str],
    facts: Mapping[str, object],
) -> int:
    """Gives each text what is `left` of it, and returns the entry that puts this on the record.

    Every body goes through `clean`, and those of the entries in `first` through theirs before it.
    `echoes` are what models and servers said about a letter, which bodies and alarms repeat.
    """
    clean = partial(without, echoes, clean)
    made = [await _of_text(tx, text, remains) for text, remains in left.items()]
    bodies = []
    async for rows in tx.batches("SELECT seq, body FROM record_bodies"):
        for seq, body in rows:
            new = in_json(clean, in_json(first[seq], body) if seq in first else body)
            if new != body:
                bodies.append((seq, new))
    made = sorted(made + [await _of_body(tx, seq, body) for seq, body in bodies])
    await scrub(tx, clean, "alarms", "message")

    counts = {"texts": len(left), "bodies": len(bodies), "changes": record.digest(made)}
    entry = await record.append(tx, record.Kind.ERASURE, record.HOUSE, {**facts, **counts})
    await tx.run(
        "INSERT INTO erasures SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
        " json_extract(value, '$[2]') FROM json_each(?)",
        entry,
        json.dumps(made),
    )
    # FTS5 only masks a deleted word, until its segments are merged.
    await tx.run("INSERT INTO texts_index (texts_index) VALUES ('optimize')")
    return entry


async def entries_from(tx: Transaction, wakes: Iterable[int]) -> list[int]:
    """Those whose bodies hold what was written in these wakes."""
    rows = await tx.rows(
        "SELECT seq FROM record_bodies CROSS JOIN record USING (seq)"
        f" WHERE json_extract(facts, '$.wake') {among(wakes)}"
    )
    return [row["seq"] for row in rows]


async def changes(tx: Transaction, entry: int) -> list[Change]:
    rows = await tx.rows(
        "SELECT of, id, remains FROM erasures WHERE entry = ? ORDER BY of, id", entry
    )
    return [tuple(row) for row in rows]


async def scrub(
    tx: Transaction, clean: Clean, table: str, *columns: str, where: str = "true"
) -> None:
    """Passes columns of the caller's own table through `clean`."""
    for column in columns:
        changed = []
        async for rows in tx.batches(
            f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL AND {where}"
        ):
            changed += [(left, id_) for id_, text in rows if (left := clean(text)) != text]
        for left, id_ in changed:
            await tx.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", left, id_)


def among(values: Iterable[int | str]) -> str:
    """The end of a `where` for `scrub`, as in `id IN (1, 2)`."""
    listed = json.dumps(list(values)).replace("'", "''")
    return f"IN (SELECT value FROM json_each('{listed}'))"


def without(echoes: Collection[str], clean: Clean, text: str) -> str:
    for echo in echoes:
        text = text.replace(echo, ERASED)
    return clean(text)


def in_json(clean: Clean, stored: str) -> str:
    """Cleans its strings, and leaves its keys and numbers. If none changes, nor does its form."""

    def cleaned(value: object) -> object:
        match value:
            case str():
                return clean(value)
            case list():
                return [cleaned(item) for item in value]
            case dict():
                return {key: cleaned(item) for key, item in value.items()}
        return value

    before = json.loads(stored)
    return stored if (after := cleaned(before)) == before else record.canonical(after)


async def _of_text(tx: Transaction, text: int, left: str | None) -> Change:
    """The old salt goes too, and with it any way to test a guess at the original."""
    ((digest, old_salt, erased),) = await tx.rows(
        "SELECT digest, salt, erased FROM texts WHERE id = ?", text
    )
    salt = secrets.token_bytes(text_store.SALT_BYTES)
    await tx.run(
        "UPDATE texts SET digest = ?, salt = ?, erased = 1, text = ? WHERE id = ?",
        text_store.mark(digest, old_salt, erased),
        salt,
        left,
        text,
    )
    return "text", text, record.digest(salt.hex(), left)


async def _of_body(tx: Transaction, seq: int, left: str) -> Change:
    salt = secrets.token_hex(8)
    await tx.run("UPDATE record_bodies SET salt = ?, body = ? WHERE seq = ?", salt, left, seq)
    return "body", seq, record.digest(salt, left)
