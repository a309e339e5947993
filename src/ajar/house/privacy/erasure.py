"""Erases a person from stored texts and entries' bodies, so that the chain vouches for the rest."""

import json
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.privacy.erasers import Scrub
from ajar.house.prompts import text_store
from ajar.house.prompts.text_store import ERASED

Clean = Callable[[str], str]
Change = tuple[str, int, str]
"""Whether it is a text or a body, which one, and a salted digest of what is left of it."""


async def erase(
    tx: Transaction,
    left: Mapping[int, str | None],
    bodies: Mapping[int, str],
    facts: Mapping[str, object],
) -> int:
    """Gives each text and body what is left of it. Returns the entry that puts this on record."""
    made = [await _of_text(tx, text, remains) for text, remains in left.items()]
    made = sorted(made + [await _of_body(tx, seq, body) for seq, body in bodies.items()])
    counts = {"texts": len(left), "bodies": len(bodies), "changes": record.digest(made)}
    entry = await record.append(tx, record.Kind.ERASURE, record.HOUSE, {**facts, **counts})
    await tx.run(
        "INSERT INTO erasures SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
        " json_extract(value, '$[2]') FROM json_each(?)",
        entry,
        json.dumps(made),
    )
    return entry


async def cleaned_bodies(
    tx: Transaction, clean: Clean, first: Mapping[int, Clean]
) -> dict[int, str]:
    """Those that `clean` changes. The entries in `first` go through their own before it."""
    bodies = {}
    async for rows in tx.batches("SELECT seq, body FROM record_bodies"):
        for seq, body in rows:
            new = in_json(clean, in_json(first[seq], body) if seq in first else body)
            if new != body:
                bodies[seq] = new
    return bodies


async def echoes_of(tx: Transaction, letters: Collection[int]) -> list[str]:
    """Her refusals of these letters, and faults that may quote one. Bodies and alarms hold them."""
    rows = await tx.rows(
        "SELECT DISTINCT text FROM texts JOIN calls ON calls.id = call"
        f" WHERE letter {among(letters)} AND text IS NOT NULL"
        " AND (texts.id = cause OR texts.id = words AND outcome = 'refused')"
        " ORDER BY length(text) DESC"
    )
    # What was also said with no letter in view, such as "cannot reach the server", tells nothing.
    return [text for (text,) in rows if not await text_store.find(tx, text)]


async def merge_indexes(tx: Transaction) -> None:
    """FTS5 only masks a deleted word, until its segments are merged."""
    for (index,) in await tx.rows("SELECT name FROM sqlite_schema WHERE sql LIKE '%USING fts5%'"):
        await tx.run(f"INSERT INTO {index} ({index}) VALUES ('optimize')")


async def entries_from(tx: Transaction, wakes: Iterable[int]) -> list[int]:
    """Those whose bodies hold what was written in these wakes, or an operator's reason."""
    rows = await tx.rows(
        "SELECT seq FROM record_bodies CROSS JOIN record USING (seq)"
        f" WHERE kind = 'force' OR json_extract(facts, '$.wake') {among(wakes)}"
    )
    return [row["seq"] for row in rows]


async def changes(tx: Transaction, entry: int) -> list[Change]:
    rows = await tx.rows(
        "SELECT of, id, remains FROM erasures WHERE entry = ? ORDER BY of, id", entry
    )
    return [tuple(row) for row in rows]


async def scrub(tx: Transaction, clean: Clean, target: Scrub, where: str = "true") -> None:
    table, column = target.table, target.column
    clean = partial(in_json, clean) if target.form == "json" else clean
    key, changed = column if target.form == "key" else "rowid", []
    where = f"{column} IS NOT NULL AND {target.where} AND {where}"
    async for rows in tx.batches(f"SELECT {key}, {column} FROM {table} WHERE {where}"):
        changed += [(left, id_) for id_, text in rows if (left := clean(text)) != text]
    for left, id_ in changed:
        if target.form == "key":
            await tx.run(f"DELETE FROM {table} WHERE {key} = ?", id_)
        else:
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
