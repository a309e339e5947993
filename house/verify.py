"""Checks that the record, and the prompts and outputs that it vouches for, are as written."""

import json
import sqlite3
from collections.abc import AsyncIterator
from dataclasses import dataclass

from house import calls, record, texts
from house.calls import Occasion
from house.database import Transaction
from house.errors import AjarError

_BATCH = 2000


class Tampered(AjarError):
    pass


@dataclass(frozen=True)
class Verified:
    entries: int
    head: str


async def verify(tx: Transaction, known_head: str | None = None) -> Verified:
    """Raises `Tampered` at the first place that is wrong.

    `known_head` is a hash that was published earlier, which the chain must still hold.
    """
    seq, previous = 0, record.GENESIS
    entries = "SELECT seq AS id, * FROM record LEFT JOIN record_bodies USING (seq) WHERE seq > ?"
    async for row in _all(tx, entries):
        seq += 1
        await _check_entry(tx, row, seq, previous)
        previous = row["hash"]
    if await record.head(tx) != (seq, previous):
        raise Tampered(f"The record is broken after entry {seq}: its newest entries are missing.")
    async for row in _all(tx, "SELECT id, digest, text, call FROM texts WHERE id > ?"):
        if row["text"] is None or texts.fingerprint(row["text"]) != row["digest"]:
            raise Tampered(f"Text {row['id']}, first stored for call {row['call']}, was changed.")
    if known_head and not await tx.row("SELECT 1 FROM record WHERE hash = ?", known_head):
        raise Tampered(f"No entry has the hash {known_head}: this is not that record.")
    return Verified(seq, previous)


async def _check_entry(tx: Transaction, row: sqlite3.Row, seq: int, previous: str) -> None:
    broken = f"The record is broken at entry {seq}:"
    if row["seq"] != seq:
        raise Tampered(f"{broken} it is missing.")
    fields = [row[key] for key in ("seq", "at", "kind", "actor", "turn", "facts", "body_digest")]
    if record.digest(previous, *fields) != row["hash"]:
        raise Tampered(f"{broken} it was changed or moved.")
    if row["body_digest"] != (row["body"] and record.digest(row["salt"], row["body"])):
        raise Tampered(f"{broken} its body was changed or removed.")
    facts = json.loads(row["facts"])
    if "seal" in facts:
        kind = row["kind"]
        if await calls.seal(tx, Occasion(kind, facts[kind])) != facts["seal"]:
            raise Tampered(f"{broken} a prompt or output of {kind} {facts[kind]} was changed.")


async def _all(tx: Transaction, query: str) -> AsyncIterator[sqlite3.Row]:
    after = -(2**63)
    while rows := await tx.rows(f"{query} ORDER BY 1 LIMIT {_BATCH}", after):
        for row in rows:
            yield row
        after = rows[-1]["id"]
