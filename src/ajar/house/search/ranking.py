"""Ranks the passages of some scopes by how much each bears on a question.

A score is the logarithm of a chance, so its parts add up. The weights are those of a softmax
regression, rounded: `docs/memory.md` says on what.
"""

import asyncio
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ajar.house.database import Database, Transaction
from ajar.house.search.dates import Period, periods_in
from ajar.house.search.index import SKETCH, Encode, Index, Passage, Sketches, passages_of
from ajar.house.search.words import words_of

Scores = NDArray[np.float32]

WORDS, MEANING, DATE = 0.5, 4.5, 4.0
NEARBY = {-2: 0.3, -1: 0.5, 2: 0.5, 1: 0.7, 0: 1.0}
"""What a word is worth to a passage so many after the one that holds it. Weakest first."""
CONTEXT, ANSWERS, ASKS = 0.9, 0.5, -0.8
SHORT = 100
"""A passage gains nothing by being shorter than this."""
MOST_WORDS, MOST_HITS = 400, 30_000
WORDS_CEILING = 25
"""The many words of a long letter would otherwise drown its meaning and its dates."""
ENDS = 140
"""The encoder gets this many bytes from each end of a long question."""
COMMON = 2.5
"""The rarity of a word that one passage in twelve holds."""


class Hits(NamedTuple):
    places: NDArray[np.intp]
    """Of the passages that hold a word, among all that are searched."""
    rarity: float


@dataclass(frozen=True)
class Query:
    text: str
    now: datetime
    """In the zone in which it names its dates."""
    scopes: Sequence[int]
    limit: int
    without: Sequence[int] = ()
    """Keys to leave out."""
    newest: float = 0.1
    """What the newest passage gains. The seven before it gain less and less."""
    length: float = 0
    """What a passage loses by the logarithm of its length, where room is short."""


async def search(db: Database, index: Index, query: Query, encode: Encode) -> list[Passage]:
    """The best first. Nothing outside the scopes is read, or has any bearing on the order."""
    await index.add_words(db, query.scopes)
    async with db.read() as tx:
        if not len(sketches := await _sketches(tx, index, query)):
            return []
        hits = await _hits(tx, index, query, sketches)
    vectors = await encode([_gist(query.text, hits)])

    def best() -> list[Passage]:
        scores = _scores(sketches, hits.values(), None if vectors is None else vectors[0])
        scores += DATE * _dated(sketches["at"], periods_in(query.text, query.now))
        scores -= query.length * np.log(sketches["length"].clip(SHORT) + np.float32(25))
        scores[::-1][:8] += np.linspace(query.newest, 0, 8)[: len(scores)]
        scores += np.linspace(0, 0.01, len(scores))  # of equals, the newer
        top = np.argpartition(-scores, min(query.limit, len(scores) - 1))[: query.limit]
        return passages_of(sketches[top[np.argsort(-scores[top], kind="stable")]])

    return await asyncio.to_thread(best)


async def _sketches(tx: Transaction, index: Index, query: Query) -> Sketches:
    """In the order of their ids. SQLite joins them, since a row a text would take too long."""
    joined = await tx.value(
        f"SELECT CAST(group_concat(sketches, '') AS BLOB) FROM {index.name}_search"
        f" WHERE scope IN ({', '.join(map(str, query.scopes))})"
        f" AND key NOT IN ({', '.join(map(str, query.without))})"
    )
    sketches = np.frombuffer(joined or b"", SKETCH)
    in_order = np.all(np.diff(sketches["id"]) > 0)
    return sketches if in_order else sketches.take(np.argsort(sketches["id"], kind="stable"))


async def _hits(tx: Transaction, index: Index, query: Query, sketches: Sketches) -> dict[str, Hits]:
    """The reading is bounded: a common word is found only in the newest passages that hold it."""
    words = words_of(query.text)
    half = max(MOST_WORDS // len(query.scopes), 20) // 2
    del words[half:-half]
    most = MOST_HITS // max(len(words), 10)
    sought = [" OR ".join(f'"{scope}#{word}"' for scope in query.scopes) for word in words]
    rows = await tx.rows(
        "SELECT (SELECT json_group_array(rowid) FROM ("
        f" SELECT rowid FROM {index.name}_index WHERE {index.name}_index MATCH value"
        " ORDER BY rowid DESC LIMIT ?)) FROM json_each(?)",
        most,
        json.dumps(sought, ensure_ascii=False),
    )
    ids, hits = np.ascontiguousarray(sketches["id"]), {}
    for word, (row,) in zip(words, rows, strict=True):
        found = np.array(json.loads(row), np.int64)
        places = np.searchsorted(ids, found).clip(max=len(ids) - 1)
        if len(places := places[ids[places] == found]):
            among = len(ids) - places.min() if len(found) == most else len(ids)
            hits[word] = Hits(places, float(np.log((among + 1) / (len(places) + 0.5))))
    return hits


def _gist(question: str, hits: Mapping[str, Hits]) -> str:
    """What the encoder reads. A word that is all over the scope, as a name is, misleads it."""
    common = {word for word, h in hits.items() if h.rarity < COMMON and len(h.places) >= 10}
    if len(data := question.encode()) > 2 * ENDS:
        question = (data[:ENDS] + b" " + data[-ENDS:]).decode(errors="ignore")
    return " ".join(one for one in question.split() if not common >= set(words_of(one) or [""]))


def _scores(sketches: Sketches, hits: Iterable[Hits], vector: Scores | None) -> Scores:
    """What is said in answer to a question, or a moment later, seldom repeats its words."""
    own, nearby = _by_words(len(sketches), hits)
    meaning = MEANING * _by_meaning(sketches, vector)
    relevance, asks = meaning + WORDS / 2 * own, sketches["asks"]
    context = np.convolve(relevance, np.array([1, 1, 1, 1, 0, 1, 1, 1, 1], "f4") / 8)[4:-4]
    scores: Scores = WORDS * nearby + meaning + CONTEXT * context + np.float32(ASKS) * asks
    scores[1:] += ANSWERS * (relevance * asks)[:-1]
    return scores


def _by_words(count: int, hits: Iterable[Hits]) -> tuple[Scores, Scores]:
    """The rarity of the words that each passage holds, and of those that it holds or is near."""
    own, nearby, worth = np.zeros((3, count), np.float32)
    for places, rarity in hits:
        own[places] += rarity
        around = (places + np.array([*NEARBY])[:, None]).clip(0, count - 1)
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


def _dated(at: NDArray[np.uint32], periods: list[Period]) -> NDArray[np.bool_]:
    at, named = np.ascontiguousarray(at), np.zeros(len(at), bool)
    for period in periods:
        named |= (int(period.start) <= at) & (at < int(period.end))
    return named
