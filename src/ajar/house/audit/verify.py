"""Checks that the record, and the prompts and outputs that it vouches for, are as written."""

import json
import sqlite3
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from ajar.house.audit import calls, record
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.privacy import erasure
from ajar.house.prompts import text_store

Remains = dict[tuple[str, int], str]

_UNREADABLE = (ValueError, TypeError)
"""What a prompt's layout raises if it is no longer one."""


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
    remains = await _left_by_erasures(tx)
    seq, previous = 0, record.GENESIS
    async for rows in tx.batches(
        "SELECT * FROM record LEFT JOIN record_bodies USING (seq) ORDER BY seq"
    ):
        for row in rows:
            seq += 1
            _check_entry(row, seq, previous, remains)
            previous = row["hash"]
        await _check_seals(tx, rows)
    if await record.head(tx) != (seq, previous):
        raise Tampered(f"The record is broken after entry {seq}: its newest entries are missing.")
    async for rows in tx.batches("SELECT id, digest, salt, erased, letter, text, call FROM texts"):
        for row in rows:
            _check_text(row, remains)
    if known_head and not await tx.row("SELECT 1 FROM record WHERE hash = ?", known_head):
        raise Tampered(f"No entry has the hash {known_head}: this is not that record.")
    return Verified(seq, previous)


async def _left_by_erasures(tx: Transaction) -> Remains:
    """Only an erasure that is on the record excuses a change, and only the one that it made."""
    remains: Remains = {}
    for seq, facts in await tx.rows(
        "SELECT seq, facts FROM record WHERE kind = 'erasure' ORDER BY seq"
    ):
        changes = await erasure.changes(tx, seq)
        if f'"changes":"{record.digest(changes)}"' not in (facts or ""):
            raise Tampered(f"The record is broken at entry {seq}: what it erased was changed.")
        remains |= {(of, id_): left for of, id_, left in changes}
    return remains


def _check_entry(row: sqlite3.Row, seq: int, previous: str, remains: Remains) -> None:
    broken = f"The record is broken at entry {seq}:"
    if row["seq"] != seq:
        raise Tampered(f"{broken} it is missing.")
    fields = [row[key] for key in ("seq", "at", "kind", "actor", "turn", "facts", "body_digest")]
    if record.digest(previous, *fields) != row["hash"]:
        raise Tampered(f"{broken} it was changed or moved.")
    body = row["body"] and record.digest(row["salt"], row["body"])
    if body != remains.get(("body", seq), row["body_digest"]):
        raise Tampered(f"{broken} its body was changed or removed.")


async def _check_seals(tx: Transaction, rows: list[sqlite3.Row]) -> None:
    sealed = defaultdict(list)
    for row in rows:
        if "seal" in (facts := json.loads(row["facts"])):
            sealed[row["kind"]].append((row["seq"], facts[row["kind"]], facts["seal"]))
    for kind, entries in sealed.items():
        try:
            found = await calls.seals(tx, kind, [number for _, number, _ in entries])
        except _UNREADABLE:
            found = {}
            for _, number, _ in entries:
                with suppress(*_UNREADABLE):
                    found |= await calls.seals(tx, kind, [number])
        for seq, number, seal in entries:
            if found.get(number) != seal:
                raise Tampered(
                    f"The record is broken at entry {seq}: "
                    f"a prompt or output of {kind} {number} was changed."
                )


def _check_text(row: sqlite3.Row, remains: Remains) -> None:
    text, left = row["text"], remains.get(("text", row["id"]))
    if left or row["erased"]:
        whole = left == record.digest(row["salt"].hex(), text)
    else:
        whole = text is not None and text_store.fingerprint(text, row["letter"]) == row["digest"]
    if not whole:
        raise Tampered(f"Text {row['id']}, first stored for call {row['call']}, was changed.")
