"""Every model call: its exact prompt, its raw output, its outcome and what really ran."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal

from house import blocks, record, texts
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
from house.prompt import Form, Message, Prompt, Role, joined, rendered
from house.texts import ERASED

INTERRUPTED = Fault("the house stopped before the model had answered")

Layout = list[tuple[Role, list[int]]]
"""A stored prompt: each message's role and the ids of its blocks."""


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
    given = [block for message in question.prompt for block in message.blocks]
    ids = iter(await blocks.keep(tx, given, call, blocks.letter_in(question.subject)))
    layout = [[message.role, [next(ids) for _ in message.blocks]] for message in question.prompt]
    worded = len(list(takewhile(_is_wording, question.prompt)))
    opening = record.canonical(layout[:worded])
    await tx.run(
        "INSERT INTO calls (id, at, during, number, seat, model, purpose, subject, heard_member,"
        " opening, prompt) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        call,
        tx.now,
        question.occasion.during,
        question.occasion.number,
        question.seat,
        model,
        question.purpose,
        question.subject,
        any(block.from_member for block in given),
        await tx.value("SELECT id FROM openings WHERE layout = ?", opening)
        or await tx.value("INSERT INTO openings (layout) VALUES (?) RETURNING id", opening),
        record.canonical(layout[worded:]),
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
    ((subject, known),) = await tx.rows(
        "SELECT subject, (SELECT id FROM provenances WHERE json = ?) FROM calls WHERE id = ?",
        ran,
        call,
    )
    kept: dict[str | None, int | None] = {None: None}
    for text, author in ((raw, seat), (words, seat), (cause, record.HOUSE)):
        if text is not None and text not in kept:
            kept[text] = await texts.keep(tx, text, author, None, call, blocks.letter_in(subject))
    await tx.run(
        "UPDATE calls SET outcome = ?, raw = ?, words = ?, cause = ?, detail = ?, provenance = ?"
        " WHERE id = ?",
        name_of(outcome),
        kept[raw],
        kept[words],
        kept[cause],
        record.canonical(detail or {}),
        known or await tx.value("INSERT INTO provenances (json) VALUES (?) RETURNING id", ran),
        call,
    )


async def close(tx: Transaction, occasion: Occasion) -> str:
    """Ends the calls that never got an answer, and returns the occasion's seal."""
    for row in await tx.rows(
        "SELECT id, seat FROM calls WHERE during = ? AND number = ? AND outcome IS NULL",
        occasion.during,
        occasion.number,
    ):
        await end(tx, row["id"], row["seat"], INTERRUPTED)
    return await seal(tx, occasion)


async def seal(tx: Transaction, occasion: Occasion) -> str:
    """A digest of all the occasion's prompts and outputs, by which the chain vouches for them."""
    return (await seals(tx, occasion.during, [occasion.number]))[occasion.number]


async def seals(tx: Transaction, during: str, numbers: Sequence[int]) -> dict[int, str]:
    """The seals of many occasions, for the price of three queries."""
    rows = await tx.rows(
        "SELECT number, raw, words, cause, calls.id, calls.at, seat, model, purpose, subject,"
        " heard_member, layout, prompt, outcome, detail, provenances.json FROM calls"
        " LEFT JOIN openings ON openings.id = opening"
        " LEFT JOIN provenances ON provenances.id = provenance"
        " WHERE during = ? AND number IN (SELECT value FROM json_each(?)) ORDER BY calls.id",
        during,
        json.dumps(numbers),
    )
    layouts = [_ids_in(_layout(row)) for row in rows]
    stored = await blocks.rows(tx, [id_ for layout in layouts for id_ in layout])
    named = {id_ for row in rows for id_ in row[1:4]} | {block["text_id"] for block in stored}
    marks = {
        row["id"]: (texts.mark(*row[1:4]).hex(), *row[4:])
        for row in await tx.rows(
            "SELECT id, digest, salt, erased, at, author, path, call FROM texts"
            " WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps(list(named)),
        )
    }
    held = {block["id"]: record.digest(block[1:6], marks[block["text_id"]]) for block in stored}
    sealed: dict[int, list[object]] = {number: [] for number in numbers}
    for row, layout in zip(rows, layouts, strict=True):
        outputs = [marks.get(id_) for id_ in row[1:4]]
        sealed[row["number"]].append([row[4:], outputs, [held.get(id_) for id_ in layout]])
    return {number: record.digest(made) for number, made in sealed.items()}


async def newest(tx: Transaction) -> int:
    return int(await tx.value("SELECT coalesce(max(id), 0) FROM calls"))


async def oldest_open(tx: Transaction) -> int | None:
    """The oldest call of the council's that has no outcome yet."""
    call: int | None = await tx.value(
        "SELECT min(id) FROM calls INDEXED BY calls_open WHERE outcome IS NULL AND during != 'wake'"
    )
    return call


async def during(tx: Transaction, occasion: Occasion) -> list[Call]:
    rows = await tx.rows(
        "SELECT calls.*, json, r.text AS raw_text, w.text AS words_text, c.text AS cause_text"
        " FROM calls LEFT JOIN provenances ON provenances.id = provenance"
        " LEFT JOIN texts r ON r.id = raw LEFT JOIN texts w ON w.id = words"
        " LEFT JOIN texts c ON c.id = cause WHERE during = ? AND number = ? ORDER BY calls.id",
        occasion.during,
        occasion.number,
    )
    return [_call(row) for row in rows]


async def prompt_of(tx: Transaction, call: int) -> list[StoredMessage]:
    layout = await _layout_of(tx, call)
    stored = {
        b["id"]: StoredBlock(
            b["path"],
            b["source"],
            ERASED if b["text"] is None else b["text"],
            b["lead"],
            b["form"],
            bool(b["from_member"]),
        )
        for b in await blocks.rows(tx, _ids_in(layout))
    }
    return [StoredMessage(role, tuple(stored[id_] for id_ in ids)) for role, ids in layout]


async def texts_in_prompt(tx: Transaction, call: int | None) -> set[int]:
    return {b["text_id"] for b in await blocks.rows(tx, _ids_in(await _layout_of(tx, call)))}


def _is_wording(message: Message) -> bool:
    return all(block.path in blocks.WORDING for block in message.blocks)


async def _layout_of(tx: Transaction, call: int | None) -> Layout:
    row = await tx.row(
        "SELECT layout, prompt FROM calls JOIN openings ON openings.id = opening"
        " WHERE calls.id = ?",
        call,
    )
    return _layout(row) if row else []


def _layout(row: sqlite3.Row) -> Layout:
    return [*json.loads(row["layout"]), *json.loads(row["prompt"])]


def _ids_in(layout: Layout) -> list[int]:
    return [id_ for _, message in layout for id_ in message]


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
        ERASED if row["raw"] and row["raw_text"] is None else row["raw_text"],
        json.loads(row["detail"] or "{}"),
        json.loads(row["json"] or "{}"),
    )
