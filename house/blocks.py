"""Stores each block of a prompt once, however many prompts hold it."""

import json
import re
import sqlite3
import zlib
from collections.abc import Sequence
from itertools import chain

from house import texts
from house.database import Transaction
from house.paths import WritePath
from house.prompt import Block

WORDING = (WritePath.ROLE, WritePath.FRAME, WritePath.TOOL_LIST)
"""The paths that carry nothing but the house's own words."""

_PRIVATE = (WritePath.LETTER, WritePath.CORRESPONDENCE, WritePath.NOTES)
_LETTER = re.compile(r"letter (\d+)")


def letter_in(label: str | None) -> int | None:
    """The letter that a call's subject or a block's source names."""
    found = _LETTER.fullmatch(label or "")
    return int(found[1]) if found else None


async def keep(tx: Transaction, blocks: list[Block], call: int, letter: int | None) -> list[int]:
    """The blocks' ids. Most are stored already, and one query finds those."""
    if not blocks:
        return []
    letters = [
        letter and (letter_in(block.source) or letter) if block.path in _PRIVATE else None
        for block in blocks
    ]
    keys = [
        (texts.fingerprint(b.text, its), b.path.label, b.source, b.lead, b.form, b.from_member)
        for b, its in zip(blocks, letters, strict=True)
    ]
    checksums = [zlib.crc32("\n".join(map(str, key[1:])).encode()) >> 9 for key in keys]
    known = {
        row[1:]: row[0]
        for row in await tx.rows(
            "SELECT blocks.id, digest, blocks.path, source, lead, form, from_member"
            f" FROM (VALUES {', '.join(['(?, ?)'] * len(blocks))})"
            " CROSS JOIN texts ON digest = column1"
            " CROSS JOIN blocks ON blocks.text = texts.id AND checksum = column2",
            *chain.from_iterable(zip((key[0] for key in keys), checksums, strict=True)),
        )
    }
    for block, its, key, checksum in zip(blocks, letters, keys, checksums, strict=True):
        if key not in known:
            known[key] = await tx.value(
                "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                await texts.keep(tx, block.text, block.source, block.path, call, its),
                *key[1:],
                checksum,
            )
    return [known[key] for key in keys]


async def rows(tx: Transaction, ids: Sequence[int]) -> list[sqlite3.Row]:
    return await tx.rows(
        "SELECT blocks.id, blocks.path, source, lead, form, from_member, texts.text,"
        " texts.id AS text_id FROM blocks JOIN texts ON texts.id = blocks.text"
        " WHERE blocks.id IN (SELECT value FROM json_each(?))",
        json.dumps(list(set(ids))),
    )
