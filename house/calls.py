"""Every model call: its exact prompt, its raw output, its outcome and what really ran."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from house import record, texts
from house.database import Transaction
from house.outcomes import (
    Fault,
    Outcome,
    Passed,
    Refused,
    Silent,
    Spoke,
    Unparsed,
    name_of,
    words_of,
)
from house.prompt import Block, Form, Prompt, Role, joined, rendered
from house.texts import ERASED

INTERRUPTED = Fault("the house stopped before the model had answered")

_OF_AN_OCCASION = """
    FROM calls LEFT JOIN provenances ON provenances.id = provenance
    LEFT JOIN texts r ON r.id = raw LEFT JOIN texts w ON w.id = words
    LEFT JOIN texts c ON c.id = cause
    WHERE during = ? AND number = ? ORDER BY calls.id
"""


@dataclass(frozen=True)
class Occasion:
    during: Literal["turn", "cycle", "wake"]
    number: int


@dataclass(frozen=True)
class Question:
    occasion: Occasion
    seat: str
    purpose: str
    prompt: Prompt
    subject: str | None = None
    """What it is about, such as a letter's id."""


@dataclass(frozen=True)
class Call:
    id: int
    at: float
    seat: str
    model: str
    purpose: str
    subject: str | None
    outcome: Outcome
    """A call that has not ended reads as `INTERRUPTED`."""
    raw: str | None
    detail: dict[str, Any]
    provenance: dict[str, Any]


@dataclass(frozen=True)
class StoredBlock:
    path: str
    source: str
    text: str
    lead: str
    form: Form
    from_member: bool


@dataclass(frozen=True)
class StoredMessage:
    role: Role
    blocks: tuple[StoredBlock, ...]

    def __str__(self) -> str:
        return joined([(rendered(b.text, b.lead, b.form), b.form) for b in self.blocks])


async def begin(tx: Transaction, question: Question, model: str) -> int:
    """Stores the prompt. Commit it before the model sees it."""
    call = 1 + (await tx.value("SELECT seq FROM sqlite_sequence WHERE name = 'calls'") or 0)
    prompt = [
        [message.role, [await _keep(tx, block, call) for block in message.blocks]]
        for message in question.prompt
    ]
    await tx.run(
        "INSERT INTO calls (id, at, during, number, seat, model, purpose, subject,"
        " heard_member, prompt) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        call,
        tx.now,
        question.occasion.during,
        question.occasion.number,
        question.seat,
        model,
        question.purpose,
        question.subject,
        any(block.from_member for message in question.prompt for block in message.blocks),
        record.canonical(prompt),
    )
    return int(call)


async def end(
    tx: Transaction,
    call: int,
    seat: str,
    outcome: Outcome,
    *,
    raw: str | None = None,
    detail: Mapping[str, object] | None = None,
    provenance: Mapping[str, object] | None = None,
) -> None:
    cause = outcome.cause if isinstance(outcome, Fault) else None
    words, ran = words_of(outcome), record.canonical(provenance or {})
    await tx.run("INSERT OR IGNORE INTO provenances (json) VALUES (?)", ran)
    await tx.run(
        "UPDATE calls SET outcome = ?, raw = ?, words = ?, cause = ?, detail = ?,"
        " provenance = (SELECT id FROM provenances WHERE json = ?) WHERE id = ?",
        name_of(outcome),
        None if raw is None else await texts.keep(tx, raw, seat, None, call),
        None if words is None else await texts.keep(tx, words, seat, None, call),
        None if cause is None else await texts.keep(tx, cause, record.HOUSE, None, call),
        record.canonical(detail or {}),
        ran,
        call,
    )


async def close(tx: Transaction, occasion: Occasion) -> str:
    """Ends the calls that never got an answer, and returns the occasion's `seal`."""
    for row in await tx.rows(
        "SELECT id, seat FROM calls WHERE during = ? AND number = ? AND outcome IS NULL",
        occasion.during,
        occasion.number,
    ):
        await end(tx, row["id"], row["seat"], INTERRUPTED)
    return await seal(tx, occasion)


async def seal(tx: Transaction, occasion: Occasion) -> str:
    """A digest of all the occasion's prompts and outputs, by which the chain vouches for them."""
    ends = await tx.rows(
        "SELECT calls.id, seat, model, purpose, subject, heard_member, prompt, outcome, detail,"
        f" json, hex(r.digest), hex(w.digest), hex(c.digest) {_OF_AN_OCCASION}",
        occasion.during,
        occasion.number,
    )
    blocks = await _blocks(tx, [json.loads(row["prompt"]) for row in ends])
    held = [
        [b["id"], b["path"], b["source"], b["lead"], b["form"], b["digest"].hex()] for b in blocks
    ]
    return record.digest([list(row) for row in ends], held)


async def during(tx: Transaction, occasion: Occasion) -> list[Call]:
    rows = await tx.rows(
        "SELECT calls.*, json, r.text AS raw_text, w.text AS words_text, c.text AS cause_text"
        f" {_OF_AN_OCCASION}",
        occasion.during,
        occasion.number,
    )
    return [_call(row) for row in rows]


async def prompt_of(tx: Transaction, call: int) -> list[StoredMessage]:
    layout = json.loads(await tx.value("SELECT prompt FROM calls WHERE id = ?", call))
    blocks = {
        b["id"]: StoredBlock(
            b["path"],
            b["source"],
            ERASED if b["text"] is None else b["text"],
            b["lead"],
            b["form"],
            bool(b["from_member"]),
        )
        for b in await _blocks(tx, [layout])
    }
    return [StoredMessage(role, tuple(blocks[id_] for id_ in ids)) for role, ids in layout]


async def _keep(tx: Transaction, block: Block, call: int) -> int:
    rest = (block.path.label, block.source, block.lead, block.form, block.from_member)
    if known := await tx.value(
        "SELECT blocks.id FROM texts JOIN blocks ON blocks.text = texts.id"
        " WHERE digest = ? AND blocks.path = ? AND source = ? AND lead = ? AND form = ?"
        " AND from_member = ?",
        texts.fingerprint(block.text),
        *rest,
    ):
        return int(known)
    text = await texts.keep(tx, block.text, block.source, block.path, call)
    return int(
        await tx.value(
            "INSERT INTO blocks (text, path, source, lead, form, from_member)"
            " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            text,
            *rest,
        )
    )


async def _blocks(tx: Transaction, layouts: Sequence[Any]) -> list[sqlite3.Row]:
    ids = sorted({id_ for layout in layouts for _, message in layout for id_ in message})
    return await tx.rows(
        "SELECT blocks.id, blocks.path, source, lead, form, from_member, texts.text, digest"
        " FROM json_each(?) JOIN blocks ON blocks.id = value JOIN texts ON texts.id = blocks.text"
        " ORDER BY blocks.id",
        json.dumps(ids),
    )


def _call(row: sqlite3.Row) -> Call:
    words = row["words_text"] or ERASED
    outcomes: dict[str | None, Outcome] = {
        "spoke": Spoke(words),
        "refused": Refused(words),
        "passed": Passed(),
        "silent": Silent(),
        "unparsed": Unparsed(),
        "fault": Fault(row["cause_text"] or ERASED),
        None: INTERRUPTED,
    }
    return Call(
        row["id"],
        row["at"],
        row["seat"],
        row["model"],
        row["purpose"],
        row["subject"],
        outcomes[row["outcome"]],
        row["raw_text"],
        json.loads(row["detail"] or "{}"),
        json.loads(row["json"] or "{}"),
    )
