"""Every model call: its exact prompt, its raw output, its outcome and what really ran."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal

from ajar.house.audit import record
from ajar.house.audit.outcomes import (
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
from ajar.house.audit.purposes import Purpose, Subject, letter_in, purpose_in, spelt, subject_in
from ajar.house.database import Transaction, shared_rows
from ajar.house.privacy import member_words
from ajar.house.prompts import blocks, layouts, text_store
from ajar.house.prompts.layouts import Layout, ids_in
from ajar.house.prompts.prompt import Form, Message, Prompt, Role, joined, rendered
from ajar.house.prompts.text_store import ERASED
from ajar.house.prompts.write_paths import WritePath

INTERRUPTED = Fault("the house stopped before the model had answered")


@dataclass(frozen=True)
class Occasion:
    during: Literal["turn", "cycle", "wake"]
    number: int


@dataclass(frozen=True)
class Question:
    occasion: Occasion
    seat: str
    purpose: Purpose
    prompt: Prompt
    subject: Subject | None = None
    line: int | None = None
    """The line of hers that a `QUOTE` or a `CONSENT` asks about."""


@dataclass(frozen=True)
class Call:
    id: int
    at: float
    seat: str
    model: str
    purpose: Purpose
    line: int | None
    subject: Subject | None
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
    call = 1 + (await tx.value("SELECT seq FROM sqlite_sequence WHERE name = 'packed_calls'") or 0)
    given = [block for message in question.prompt for block in message.blocks]
    subject = str(question.subject) if question.subject else None
    ids = iter(await blocks.keep(tx, given, call, letter_in(subject)))
    await member_words.catch_up(tx)
    layout = [(message.role, [next(ids) for _ in message.blocks]) for message in question.prompt]
    worded = len(list(takewhile(_is_wording, question.prompt)))
    await tx.run(
        "INSERT INTO packed_calls (id, at, errand, number, subject, heard_member, opening, prompt)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        call,
        tx.now,
        await shared_rows.id_of(
            tx,
            "packed_errands",
            during=question.occasion.during,
            seat=question.seat,
            model=model,
            purpose=spelt(question.purpose, question.line),
        ),
        question.occasion.number,
        subject,
        any(block.from_member for block in given),
        await shared_rows.id_of(tx, "openings", layout=record.canonical(layout[:worded])),
        layouts.pack(layout[worded:]),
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
    words, subject = (
        words_of(outcome),
        await tx.value("SELECT subject FROM calls WHERE id = ?", call),
    )
    kept: dict[str | None, int | None] = {None: None}
    for text, author in ((raw, seat), (words, seat), (cause, record.HOUSE)):
        if text is not None and text not in kept:
            kept[text] = await text_store.keep(tx, text, author, None, call, letter_in(subject))
    await tx.run(
        "UPDATE packed_calls SET outcome = ?, raw = ?, words = ?, cause = ?, centiseconds = ?,"
        " prompt_tokens = ?, reused_tokens = ?, output_tokens = ?, detail = ?, provenance = ?"
        " WHERE id = ?",
        name_of(outcome),
        kept[raw],
        kept[words],
        kept[cause],
        *_packed(detail or {}),
        await shared_rows.id_of(tx, "provenances", json=record.canonical(provenance or {})),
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
        " heard_member, outcome, detail, provenances.json, layout, prompt FROM calls"
        " LEFT JOIN openings ON openings.id = opening"
        " LEFT JOIN provenances ON provenances.id = provenance"
        " WHERE during = ? AND number IN (SELECT value FROM json_each(?)) ORDER BY calls.id",
        during,
        json.dumps(numbers),
    )
    prompts = [_layout(row) for row in rows]
    stored = await blocks.rows(tx, [id_ for layout in prompts for id_ in ids_in(layout)])
    named = {id_ for row in rows for id_ in row[1:4]} | {block["text_id"] for block in stored}
    marks = {
        row["id"]: (text_store.mark(*row[1:4]).hex(), *row[4:])
        for row in await tx.rows(
            "SELECT id, digest, salt, erased, at, author, path, call FROM texts"
            " WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps(list(named)),
        )
    }
    held = {block["id"]: record.digest(block[1:6], marks[block["text_id"]]) for block in stored}
    sealed: dict[int, list[object]] = {number: [] for number in numbers}
    for row, layout in zip(rows, prompts, strict=True):
        outputs = [marks.get(id_) for id_ in row[1:4]]
        shown = [held.get(id_) for id_ in ids_in(layout)]
        sealed[row["number"]].append([row[4:-2], layout, outputs, shown])
    return {number: record.digest(made) for number, made in sealed.items()}


async def newest(tx: Transaction) -> int:
    return int(await tx.value("SELECT coalesce(max(id), 0) FROM calls"))


async def oldest_open(tx: Transaction) -> int | None:
    """The oldest call of the council's that has no outcome yet."""
    call: int | None = await tx.value(
        "SELECT min(id) FROM packed_calls INDEXED BY calls_open WHERE outcome IS NULL"
        " AND errand IN (SELECT id FROM packed_errands WHERE during != 'wake')"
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
        for b in await blocks.rows(tx, ids_in(layout))
    }
    return [StoredMessage(role, tuple(stored[id_] for id_ in ids)) for role, ids in layout]


async def texts_in_prompt(tx: Transaction, call: int | None) -> set[int]:
    return {b["text_id"] for b in await blocks.rows(tx, ids_in(await _layout_of(tx, call)))}


async def shown_letters(tx: Transaction) -> list[tuple[Occasion, str]]:
    """The occasion and seat of each call whose prompt held a letter, new or earlier."""
    letters = await blocks.by_paths(tx, [path for path in WritePath if path.private])
    found = []
    async for rows in tx.batches(
        "SELECT during, number, seat, prompt FROM calls"
        " WHERE heard_member OR subject GLOB 'letter *'"
    ):
        for kind, number, seat, prompt in rows:
            with suppress(ValueError):  # `verify` reports a layout that is no longer one
                if not letters.isdisjoint(ids_in(layouts.unpack(prompt))):
                    found.append((Occasion(kind, number), seat))
    return found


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
    return [*json.loads(row["layout"]), *layouts.unpack(row["prompt"])]


def _packed(detail: Mapping[str, object]) -> tuple[object, ...]:
    """Its seconds and its three counts of tokens, which nearly every call has, and the rest."""
    match detail:
        case {"seconds": float(seconds), "tokens": [int(), int(), int()] as tokens, **rest} if (
            0 <= seconds == round(seconds, 2)
        ):
            return round(100 * seconds), *tokens, record.canonical(rest) if rest else None
    return None, None, None, None, record.canonical(detail)


def _call(row: sqlite3.Row) -> Call:
    words, detail = row["words_text"] or ERASED, json.loads(row["detail"] or "{}")
    outcomes: dict[str | None, Outcome] = {
        "spoke": Spoke(words),
        "refused": Refused(words, in_passing=detail.get("refusal") == "in passing"),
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
        *purpose_in(row["purpose"]),
        subject_in(row["subject"]),
        outcomes[row["outcome"]],
        ERASED if row["raw"] and row["raw_text"] is None else row["raw_text"],
        detail,
        json.loads(row["json"] or "{}"),
    )
