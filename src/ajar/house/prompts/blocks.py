"""Stores each block of a prompt once, however many prompts hold it."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from itertools import chain

from ajar.house.audit.purposes import letter_in
from ajar.house.database import Transaction, shared_rows
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath

WORDING = (WritePath.ROLE, WritePath.FRAME, WritePath.TOOL_LIST, WritePath.DIARY_QUESTION)
"""The paths that carry nothing but the house's own words."""

LABEL = ("path", "source", "lead", "form", "from_member")
"""All of a block but its text."""


async def keep(tx: Transaction, blocks: list[Block], call: int, letter: int | None) -> list[int]:
    """The blocks' ids. Most are stored already, and one query finds those."""
    if not blocks:
        return []
    letters = [
        letter and (letter_in(block.source) or letter) if block.path.private else None
        for block in blocks
    ]
    keys = [
        (text_store.fingerprint(b.text, its), b.path.label, b.source, b.lead, b.form, b.from_member)
        for b, its in zip(blocks, letters, strict=True)
    ]
    known = {
        row[1:]: row[0]
        for row in await tx.rows(
            "SELECT packed_blocks.id, digest, labels.path, source, lead, form, from_member"
            f" FROM (VALUES {', '.join(['(?, ?)'] * len(blocks))})"
            f" CROSS JOIN texts ON {text_store.has_digest('column1')}"
            " CROSS JOIN packed_labels labels ON checksum = column2"
            " CROSS JOIN packed_blocks ON packed_blocks.text = texts.id AND label = labels.id",
            *chain.from_iterable((key[0], checksum(key[1:])) for key in keys),
        )
    }
    for block, its, key in zip(blocks, letters, keys, strict=True):
        if key not in known:
            known[key] = await tx.value(
                "INSERT INTO packed_blocks VALUES (NULL, ?, ?) RETURNING id",
                await text_store.keep(tx, block.text, block.source, block.path, call, its),
                await shared_rows.id_of(
                    tx,
                    "packed_labels",
                    **dict(zip(LABEL, key[1:], strict=True)),
                    checksum=checksum(key[1:]),
                ),
            )
    return [known[key] for key in keys]


def checksum(label: Iterable[object]) -> int:
    """Of the values of `LABEL`. SQLite stores it in three bytes."""
    return zlib.crc32("\n".join(map(str, label)).encode()) >> 9


async def by_paths(tx: Transaction, paths: Iterable[WritePath]) -> set[int]:
    found = await tx.rows(
        "SELECT id FROM blocks WHERE path IN (SELECT value FROM json_each(?))",
        json.dumps([path.label for path in paths]),
    )
    return {row["id"] for row in found}


async def rows(tx: Transaction, ids: Sequence[int]) -> list[sqlite3.Row]:
    return await tx.rows(
        "SELECT blocks.id, blocks.path, source, lead, form, from_member, texts.text,"
        " texts.id AS text_id FROM blocks JOIN texts ON texts.id = blocks.text"
        " WHERE blocks.id IN (SELECT value FROM json_each(?))",
        json.dumps(list(set(ids))),
    )
