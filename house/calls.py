"""Every model call: its exact prompt, its raw output, its outcome and what really ran."""

import json
import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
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
from house.paths import WritePath
from house.prompt import Block, Form, Prompt, Role, joined, rendered
from house.texts import ERASED

INTERRUPTED = Fault("the house stopped before the model had answered")

_LETTER = re.compile(r"letter (\d+)")
_PRIVATE = (WritePath.LETTER, WritePath.CORRESPONDENCE, WritePath.NOTES)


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
    blocks = [block for message in question.prompt for block in message.blocks]
    ids = iter(await _keep(tx, blocks, call, _letter_in(question.subject)))
    prompt = [[message.role, [next(ids) for _ in message.blocks]] for message in question.prompt]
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
        any(block.from_member for block in blocks),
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
    ((subject, known),) = await tx.rows(
        "SELECT subject, (SELECT id FROM provenances WHERE json = ?) FROM calls WHERE id = ?",
        ran,
        call,
    )
    kept: dict[str | None, int | None] = {None: None}
    for text, author in ((raw, seat), (words, seat), (cause, record.HOUSE)):
        if text is not None and text not in kept:
            kept[text] = await texts.keep(tx, text, author, None, call, _letter_in(subject))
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
        " heard_member, prompt, outcome, detail, provenances.json FROM calls"
        " LEFT JOIN provenances ON provenances.id = provenance"
        " WHERE during = ? AND number IN (SELECT value FROM json_each(?)) ORDER BY calls.id",
        during,
        json.dumps(numbers),
    )
    layouts = [_ids_in(json.loads(row["prompt"])) for row in rows]
    blocks = await _blocks(tx, [id_ for layout in layouts for id_ in layout])
    named = {id_ for row in rows for id_ in row[1:4]} | {block["text_id"] for block in blocks}
    marks = {
        id_: texts.mark(digest, salt, erased).hex()
        for id_, digest, salt, erased in await tx.rows(
            "SELECT id, digest, salt, erased FROM texts"
            " WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps(list(named)),
        )
    }
    held = {block["id"]: (*block[1:6], marks[block["text_id"]]) for block in blocks}
    sealed: dict[int, list[object]] = {number: [] for number in numbers}
    for row, layout in zip(rows, layouts, strict=True):
        outputs = [marks.get(id_) for id_ in row[1:4]]
        sealed[row["number"]].append([row[4:], outputs, [held.get(id_) for id_ in layout]])
    return {number: record.digest(made) for number, made in sealed.items()}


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
        for b in await _blocks(tx, _ids_in(layout))
    }
    return [StoredMessage(role, tuple(blocks[id_] for id_ in ids)) for role, ids in layout]


async def texts_in_prompt(tx: Transaction, call: int | None) -> set[int]:
    layout = await tx.value("SELECT prompt FROM calls WHERE id = ?", call)
    return {block["text_id"] for block in await _blocks(tx, _ids_in(json.loads(layout or "[]")))}


def _letter_in(label: str | None) -> int | None:
    found = _LETTER.fullmatch(label or "")
    return int(found[1]) if found else None


async def _keep(tx: Transaction, blocks: list[Block], call: int, letter: int | None) -> list[int]:
    """The blocks' ids. Most are stored already, and one query finds those."""
    if not blocks:
        return []
    letters = [
        letter and (_letter_in(block.source) or letter) if block.path in _PRIVATE else None
        for block in blocks
    ]
    digests = [texts.fingerprint(b.text, its) for b, its in zip(blocks, letters, strict=True)]
    known = {
        row[1:]: row[0]
        for row in await tx.rows(
            "SELECT blocks.id, digest, blocks.path, source, lead, form, from_member"
            f" FROM (VALUES {', '.join(['(?, ?, ?, ?)'] * len(blocks))})"
            " CROSS JOIN texts ON digest = column1 CROSS JOIN blocks"
            " ON blocks.text = texts.id AND blocks.path = column2 AND source = column3"
            " AND lead = column4",
            *chain.from_iterable(
                (digest, block.path.label, block.source, block.lead)
                for block, digest in zip(blocks, digests, strict=True)
            ),
        )
    }
    ids = []
    for block, its, digest in zip(blocks, letters, digests, strict=True):
        rest = (block.path.label, block.source, block.lead, block.form, block.from_member)
        if (digest, *rest) not in known:
            known[digest, *rest] = await tx.value(
                "INSERT INTO blocks (text, path, source, lead, form, from_member)"
                " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                await texts.keep(tx, block.text, block.source, block.path, call, its),
                *rest,
            )
        ids.append(known[digest, *rest])
    return ids


def _ids_in(layout: Any) -> list[int]:
    return [id_ for _, message in layout for id_ in message]


async def _blocks(tx: Transaction, ids: Sequence[int]) -> list[sqlite3.Row]:
    return await tx.rows(
        "SELECT blocks.id, blocks.path, source, lead, form, from_member, texts.text,"
        " texts.id AS text_id FROM blocks JOIN texts ON texts.id = blocks.text"
        " WHERE blocks.id IN (SELECT value FROM json_each(?))",
        json.dumps(list(set(ids))),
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
        ERASED if row["raw"] and row["raw_text"] is None else row["raw_text"],
        json.loads(row["detail"] or "{}"),
        json.loads(row["json"] or "{}"),
    )
