"""The append-only, hash-chained record of all that happens in the house."""

import hashlib
import json
import re
import secrets
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ajar.house.clock import iso
from ajar.house.database import Transaction, shared_rows
from ajar.house.errors import UsageError
from ajar.house.text import one_line

GENESIS = "0" * 64
HOUSE = "house"

# What sets one entry's facts apart from thousands of others'.
_NUMBER = re.compile(r'("(?:turn|cycle|wake|letter|post|message)":)([1-9][0-9]{0,17})')
_SEAL = re.compile(r'("seal":")([0-9a-f]{64})')


class Kind(StrEnum):
    START = "start"
    STOP = "stop"
    TURN = "turn"
    CYCLE = "cycle"
    DIARY = "diary"
    LETTER = "letter"
    POST = "post"
    SECOND_LOOK = "second_look"
    REFUSAL = "refusal"
    FAULT = "fault"
    ALARM = "alarm"
    FORCE = "force"
    RESUME = "resume"
    BLOCK = "block"
    OFFER = "offer"
    WITHHELD = "withheld"
    CONTAINER = "container"
    WIRE = "wire"
    FLAG = "flag"
    QUOTE = "quote"
    WAKE = "wake"
    PLAZA = "plaza"
    CONSULT = "consult"
    CHANGE = "change"
    ADAPTER = "adapter"
    PROBE = "probe"
    ERASURE = "erasure"
    CLOCK = "clock"
    REACH = "reach"
    TOOL = "tool"


@dataclass(frozen=True)
class Entry:
    seq: int
    at: str
    kind: str
    actor: str
    turn: int | None
    facts: dict[str, Any]
    body: dict[str, Any]
    hash: str

    def flat(self) -> dict[str, Any]:
        """The entry as one JSON object."""
        core = {"seq": self.seq, "at": self.at, "kind": self.kind, "actor": self.actor}
        turn = {} if self.turn is None else {"turn": self.turn}
        return core | self.body | self.facts | core | turn | {"hash": self.hash}

    def summary(self) -> str:
        """Its facts and body on one line, for operators."""
        said = self.facts | self.body
        return ", ".join(
            f"{key}={one_line(str(value), 120)}"
            for key, value in said.items()
            if key not in ("seal", "turn") and value not in (None, [], {})
        )


def canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def digest(*values: object) -> str:
    return hashlib.sha256(canonical(values).encode()).hexdigest()


async def append(
    tx: Transaction,
    kind: Kind,
    actor: str,
    facts: Mapping[str, object],
    *,
    turn: int | None = None,
    body: Mapping[str, object] | None = None,
) -> int:
    """Adds an entry and returns its number.

    `actor` and `facts` are in the chain for ever, so they hold no member's name or text and none
    of a resident's words. Those go in `body`, which the chain knows by a salted digest alone.
    """
    last, previous = await head(tx)
    salt, words = secrets.token_hex(8), canonical(body)
    said = canonical(facts)
    fields = (last + 1, iso(tx.now), kind, actor, turn, said, digest(salt, words) if body else None)
    await store(tx, fields, digest(previous, *fields))
    if body:
        await tx.run("INSERT INTO record_bodies VALUES (?, ?, ?)", last + 1, salt, words)
    return last + 1


async def store(tx: Transaction, fields: tuple[Any, ...], hash_: str) -> None:
    """Packs a row so that the view `record` gives it back to the byte."""
    *start, pattern, body_digest = fields
    gaps: list[int | bytes | None] = []
    # JSON escapes control characters, so these three can stand for nothing else.
    for gap, varying, value in (
        ("\1", _NUMBER, int),
        ("\2", _NUMBER, int),
        ("\3", _SEAL, bytes.fromhex),
    ):
        if found := varying.search(pattern):
            pattern = pattern[: found.start(2)] + gap + pattern[found.end(2) :]
        gaps.append(value(found[2]) if found else None)
    await tx.run(
        "INSERT INTO packed_record VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *start,
        await shared_rows.id_of(tx, "packed_facts", pattern=pattern),
        *gaps,
        body_digest,
        bytes.fromhex(hash_),
    )


async def head(tx: Transaction) -> tuple[int, str]:
    """The number and hash of the newest entry. They vouch for all before it."""
    row = await tx.row("SELECT seq, hash FROM record_head")
    return (row["seq"], row["hash"]) if row else (0, GENESIS)


async def count(tx: Transaction, kind: Kind) -> int:
    return int(await tx.value("SELECT count(*) FROM record WHERE kind = ?", kind))


async def entries(
    tx: Transaction,
    *,
    kind: Kind | None = None,
    turn: int | None = None,
    before: int | None = None,
    since: float = 0,
    limit: int = 100,
) -> list[Entry]:
    """The newest entries that match, newest first."""
    filters: dict[str, object] = {"kind = ?": kind, "turn = ?": turn, "seq < ?": before}
    filters["at >= ?"] = iso(since) if since else None
    given = {test: value for test, value in filters.items() if value is not None}
    rows = await tx.rows(
        "SELECT * FROM record LEFT JOIN record_bodies USING (seq)"
        f" WHERE {' AND '.join(given) or 'true'} ORDER BY seq DESC LIMIT ?",
        *given.values(),
        limit,
    )
    return [_entry(row) for row in rows]


def kind_named(name: str) -> Kind:
    if name not in list(Kind):
        raise UsageError(f"There is no kind {one_line(name, 40)}. They are: {', '.join(Kind)}.")
    return Kind(name)


async def newest(tx: Transaction, kind: str | None, limit: int, since: float = 0) -> list[Entry]:
    """As `entries`, for a kind and a limit that someone typed."""
    if limit < 0:
        raise UsageError("The limit cannot be negative.")
    wanted = None if kind is None else kind_named(kind)
    return await entries(tx, kind=wanted, since=since, limit=min(limit, 2**62))


def _entry(row: sqlite3.Row) -> Entry:
    return Entry(
        row["seq"],
        row["at"],
        row["kind"],
        row["actor"],
        row["turn"],
        json.loads(row["facts"]),
        json.loads(row["body"] or "{}"),
        row["hash"],
    )
