"""Keeps a search index up to date with the texts that it stands for.

An index named `x` is two tables. `x_search` has an entry for each text, under a key and a scope
of its owner's choosing. The owner's triggers add an entry, reset its stage when the text changes,
and delete it with the text. `x_index` is an FTS5 table with the words of each passage, each
spelt `scope#word`, so that a search finds no word of another scope.
"""

import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ajar.house.database import Database, Transaction
from ajar.house.search.words import words_of
from ajar.house.text import split

Encode = Callable[[Sequence[str]], Awaitable[NDArray[np.float32] | None]]
"""Gives each text a vector of length 1, or gives None while it cannot."""

NEW, HAS_WORDS, HAS_MEANING = range(3)
"""An entry's stages."""

PASSAGE_BYTES = 600
"""About as much as the encoder reads, in any script."""
PASSAGES = 4096
"""Of one text. A passage's id is its text's key times this, plus its number."""
WORDS_AT_ONCE = 150_000
"""Characters, which take some 50 ms."""

SKETCH = np.dtype(
    [
        ("id", "<i8"),
        ("at", "<u4"),
        ("start", "<u4"),
        ("length", "<u2"),
        ("asks", "?"),
        ("has_meaning", "?"),
        # The signs of its vector find as much as the numbers do, in a thirty-second of the room.
        ("signs", "u1", 48),
    ]
)
"""All that ranking needs of a passage, but its words. Part of the database's format."""
Sketches = NDArray[np.void]


@dataclass(frozen=True)
class Passage:
    key: int
    start: int
    end: int


@dataclass(frozen=True)
class Index:
    name: str
    source: str
    """A query for the `key`, `at` and `text` of each entry, which it knows as `entry`. It gives
    each a row, with NULL for a text that is gone."""

    async def texts(self, tx: Transaction, keys: Iterable[int]) -> dict[int, tuple[float, str]]:
        rows = await tx.rows(
            f"WITH entry AS (SELECT value AS key FROM json_each(?)) {self.source}",
            json.dumps(list(keys)),
        )
        return {key: (at, text or "") for key, at, text in rows}

    async def add_words(self, db: Database, scopes: Sequence[int] | None = None) -> bool:
        """Indexes the words of the newest entries that lack them. False if none did."""
        async with db.read() as tx:
            if not await self._waiting(tx, NEW, 1, scopes):
                return False
        async with db.write(synced=False) as tx:
            keys = await self._waiting(tx, NEW, 1000, scopes)
            texts, sketches, words, room = await self.texts(tx, keys), {}, [], WORDS_AT_ONCE
            for key, scope in keys.items():
                at, text = texts[key]
                sketches[key] = _sketches(key, at, text)
                for id_, passage in zip(sketches[key]["id"].tolist(), _cut(text), strict=True):
                    words.append((id_, " ".join(f"{scope}#{w}" for w in words_of(passage))))
                if (room := room - len(text)) < 0:
                    break
            await self._store(tx, HAS_WORDS, sketches)
            await tx.run(
                f"INSERT INTO {self.name}_index (rowid, words)"
                " SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]')"
                " FROM json_each(?)",
                json.dumps(sorted(words), ensure_ascii=False),  # FTS5 is slow at falling rowids
            )
        return True

    async def add_meaning(self, db: Database, encode: Encode, count: int = 8) -> bool:
        """Gives a few entries their vectors. False if none waits, or the encoder cannot."""
        async with db.read() as tx:
            texts = await self.texts(tx, keys := await self._waiting(tx, HAS_WORDS, count))
        passages = [passage for _, text in texts.values() for passage in _cut(text)]
        if not keys or (vectors := await encode(passages)) is None:
            return False
        signs, sketches = np.packbits(vectors > 0, axis=1), {}
        for key, (at, text) in texts.items():
            made = sketches[key] = _sketches(key, at, text)
            made["signs"], signs = signs[: len(made)], signs[len(made) :]
            made["has_meaning"] = True
        async with db.write(synced=False) as tx:
            now = await self.texts(tx, keys)  # one may have been erased meanwhile
            same = {key: made for key, made in sketches.items() if now[key] == texts[key]}
            await self._store(tx, HAS_MEANING, same)
        return True

    async def newest(self, tx: Transaction, scope: int, count: int) -> list[Passage]:
        """The first passage of each of the scope's newest texts, and then the last."""
        rows = await tx.rows(
            f"SELECT sketches FROM {self.name}_search WHERE scope = ? ORDER BY key DESC LIMIT ?",
            scope,
            count,
        )
        texts = [passages_of(np.frombuffer(made, SKETCH)) for (made,) in reversed(rows) if made]
        return [passages[n] for n in (0, -1) for passages in texts]

    async def backlog(self, tx: Transaction, stage: int) -> int:
        """How many entries have not reached this stage."""
        return int(
            await tx.value(
                f"SELECT count(*) FROM {self.name}_search WHERE stage < 2 AND stage < ?", stage
            )
        )

    async def _waiting(
        self, tx: Transaction, stage: int, limit: int, scopes: Sequence[int] | None = None
    ) -> dict[int, int]:
        """Their scopes, by their keys."""
        among = "" if scopes is None else f"AND scope IN ({', '.join(map(str, scopes))})"
        rows = await tx.rows(
            f"SELECT key, scope FROM {self.name}_search INDEXED BY {self.name}_search_waiting"
            f" WHERE stage < 2 AND stage = ? {among} ORDER BY scope DESC, key DESC LIMIT ?",
            stage,
            limit,
        )
        return {row["key"]: row["scope"] for row in rows}

    async def _store(self, tx: Transaction, stage: int, sketches: dict[int, Sketches]) -> None:
        if sketches:
            await tx.run(
                f"UPDATE {self.name}_search SET stage = ?1, sketches = column2"
                f" FROM (VALUES {', '.join(['(?, ?)'] * len(sketches))})"
                " WHERE key = column1 AND stage = ?1 - 1",
                stage,
                *chain.from_iterable((key, made.tobytes()) for key, made in sketches.items()),
            )


def passages_of(sketches: Sketches) -> list[Passage]:
    return [
        Passage(id_ // PASSAGES, start, start + length)
        for id_, start, length in sketches[["id", "start", "length"]].tolist()
    ]


def _cut(text: str) -> list[str]:
    parts = split(text, lambda part: len(part[: PASSAGE_BYTES + 1].encode()) <= PASSAGE_BYTES)
    return parts[:PASSAGES]


def _sketches(key: int, at: float, text: str) -> Sketches:
    rows, start = [], 0
    for n, passage in enumerate(_cut(text)):
        asks = passage.rstrip().endswith(("?", "？", "؟"))
        rows.append((key * PASSAGES + n, int(at), start, len(passage), asks, False, 0))
        start += len(passage)
    return np.array(rows, SKETCH)
