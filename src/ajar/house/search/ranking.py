"""Ranks the passages of some scopes by how much each bears on a question, for its length.

A score is the logarithm of a chance, so its parts add up. The weights are those of a softmax
regression, rounded: `docs/memory.md` says on what.
"""

import asyncio
import json
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from ajar.house.database import Database, Transaction
from ajar.house.search.dates import periods_in
from ajar.house.search.index import SKETCH, Encode, Index, Passage, Sketches, passages_of
from ajar.house.search.words import words_of

Scores = NDArray[np.float32]

WORDS, MEANING, DATE, NEWEST = 0.45, 5.0, 3.5, 1.5
NEARBY = {-2: 0.3, -1: 0.5, 2: 0.5, 1: 0.7, 0: 1.0}
"""What a word is worth to a passage so many after the one that holds it. Weakest first."""
CONTEXT, ANSWERS, ASKS, LENGTH = 0.9, 0.5, -0.8, -0.5
MOST_WORDS, MOST_HITS = 200, 40_000
WORDS_CEILING = 25
"""The many words of a long letter would otherwise drown its meaning and its dates."""
ENDS = 160
"""The encoder gets this many characters from each end of a long question."""


async def search(
    db: Database,
    index: Index,
    scopes: Sequence[int],
    question: str,
    encode: Encode,
    now: datetime,
    limit: int,
) -> list[Passage]:
    """The best first. Nothing outside `scopes` is read, or has any bearing on the order."""
    gist = question if len(question) <= 2 * ENDS else f"{question[:ENDS]} {question[-ENDS:]}"
    await index.add_words(db, scopes)
    encoding = asyncio.ensure_future(encode([gist]))
    try:
        async with db.read() as tx:
            sketches = await _sketches(tx, index, scopes)
            hits = await _hits(tx, index, scopes, words_of(question))
        if not len(sketches):
            return []
        vectors = await encoding
    finally:
        encoding.cancel()

    def best() -> list[Passage]:
        scores = _scores(sketches, hits, None if vectors is None else vectors[0])
        scores += DATE * _dated(sketches["at"], question, now)
        top = np.argpartition(-scores, min(limit, len(scores) - 1))[:limit]
        return passages_of(sketches[top[np.argsort(-scores[top], kind="stable")]])

    return await asyncio.to_thread(best)


async def _sketches(tx: Transaction, index: Index, scopes: Sequence[int]) -> Sketches:
    """In the order of their ids. SQLite joins them, since a row a text would take too long."""
    joined = await tx.value(
        f"SELECT CAST(group_concat(sketches, '') AS BLOB) FROM {index.name}_search"
        " WHERE scope IN (SELECT value FROM json_each(?))",
        json.dumps(scopes),
    )
    sketches = np.frombuffer(joined or b"", SKETCH)
    in_order = np.all(np.diff(sketches["id"]) > 0)
    return sketches if in_order else sketches.take(np.argsort(sketches["id"], kind="stable"))


async def _hits(
    tx: Transaction, index: Index, scopes: Sequence[int], words: list[str]
) -> list[tuple[list[int], bool]]:
    """For each word, the newest passages that hold it, and whether there may be more."""
    words = (
        words if len(words) <= MOST_WORDS else words[: MOST_WORDS // 2] + words[-MOST_WORDS // 2 :]
    )
    if not (words and scopes):
        return []
    within, most = " OR ".join(f'"#{scope}"' for scope in scopes), MOST_HITS // len(words)
    rows = await tx.rows(
        "SELECT (SELECT json_group_array(rowid) FROM ("
        f" SELECT rowid FROM {index.name}_index WHERE {index.name}_index MATCH value"
        " ORDER BY rowid DESC LIMIT ?)) FROM json_each(?)",
        most,
        json.dumps([f'"{word}" AND ({within})' for word in words], ensure_ascii=False),
    )
    return [(ids, len(ids) == most) for (row,) in rows if (ids := json.loads(row))]


def _scores(
    sketches: Sketches, hits: list[tuple[list[int], bool]], vector: Scores | None
) -> Scores:
    """What is said in answer to a question, or a moment later, seldom repeats its words."""
    own, nearby = _by_words(np.ascontiguousarray(sketches["id"]), hits)
    meaning = MEANING * _by_meaning(sketches, vector)
    relevance, asks = meaning + WORDS / 2 * own, sketches["asks"]
    context = np.convolve(relevance, np.float32([1, 1, 1, 1, 0, 1, 1, 1, 1]) / 8)[4:-4]
    scores: Scores = WORDS * nearby + meaning + CONTEXT * context + np.float32(ASKS) * asks
    scores[1:] += ANSWERS * (relevance * asks)[:-1]
    scores += LENGTH * np.log(sketches["length"] + np.float32(25))
    newest = scores[::-1][:8]
    newest += np.linspace(NEWEST, 0, 8)[: len(newest)]
    return scores


def _by_words(ids: NDArray[np.int64], hits: list[tuple[list[int], bool]]) -> tuple[Scores, Scores]:
    """The rarity of the words that each passage holds, and of those that it holds or is near."""
    own, nearby, worth = np.zeros((3, len(ids)), np.float32)
    for found, more in hits:
        places = np.searchsorted(ids, found)
        among = len(ids) - places.min() if more else len(ids)
        rarity = np.log((among + 1) / (len(found) + 0.5))
        own[places] += rarity
        around = (places + np.array([*NEARBY])[:, None]).clip(0, len(ids) - 1)
        for near, share in zip(around, NEARBY.values(), strict=True):
            worth[near] = share * rarity
        nearby[around] += worth[around]  # a place that comes twice is added to once
    scale = WORDS_CEILING / max(own.max(), WORDS_CEILING)
    return own * scale, nearby * scale


def _by_meaning(sketches: Sketches, vector: Scores | None) -> Scores:
    """Cosines, less their mean. A passage that has no vector yet counts as average."""
    cosines, known = np.zeros(len(sketches), np.float32), sketches["has_meaning"]
    if vector is None or not known.any():
        return cosines
    signs_of_byte = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0) * np.float32(2) - 1
    # Signs keep the root of 2/π of a cosine.
    tables = vector.reshape(-1, 8) @ signs_of_byte * (2 / np.pi * len(vector)) ** -0.5
    for start in range(0, len(cosines), 8192):  # as many as stay in the processor's cache
        part = slice(start, start + 8192)
        for table, column in zip(tables, sketches["signs"][part].T, strict=True):
            cosines[part] += table.take(column)
    centred: Scores = (cosines - cosines[known].mean()) * known
    return centred


def _dated(at: NDArray[np.uint32], question: str, now: datetime) -> NDArray[np.bool_]:
    at, named = np.ascontiguousarray(at), np.zeros(len(at), bool)
    for period in periods_in(question, now)[:50]:
        named |= (int(period.start) <= at) & (at < int(period.end))
    return named
