"""Finds the passages that bear on a wish, by their words and their meaning.

Every passage is found by its words. A vector for each would take a day of one core for a thousand
books, so only the shortest books get theirs in advance. Others get them as they are found.
"""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ajar.house.search.index import Encode
from ajar.house.search.words import words_of
from ajar.senses.library import index
from ajar.senses.library.index import STRIDE, Book
from ajar.senses.library.shelf import Shelf
from ajar.senses.wishes import subject, subject_words

FOUND = 3
MOST_MEANINGS = 20_000
CANDIDATES = 8
"""By words, and as many by meaning."""
COMMON = 30_000
"""A word that more passages hold counts only if the wish has no rarer one."""
WORDS = 0.5
"""What the best match of words adds to a cosine."""
NEAR = 0.3
"""The least cosine of a passage that shares no word with the wish."""


@dataclass(frozen=True)
class Found:
    book: Book
    number: int
    text: str


async def search(shelf: Shelf, wish: str, encode: Encode, limit: int = FOUND) -> list[Found]:
    """The best first. There may be none."""
    if not (words := subject_words(wish)):
        return []
    books = {book.id: book for book in await shelf.ask(index.books)}
    by_words = await shelf.ask(lambda db: _by_words(db, words, list(books.values())))
    known = await shelf.ask(_meanings)
    unknown = [id_ for id_ in by_words if id_ not in known and len(by_words) > limit]
    texts = await shelf.ask(lambda db: [index.text(db, id_) for id_ in unknown])
    scores = {id_: WORDS * score for id_, score in by_words.items()}
    if (vectors := await encode([subject(wish), *texts])) is not None:
        known |= dict(zip(unknown, _signs(vectors[1:]), strict=True))
        for id_, cosine in zip(known, _cosines(list(known.values()), vectors[0]), strict=True):
            if id_ in scores or (cosine >= NEAR and id_ // STRIDE in books):
                scores[id_] = scores.get(id_, 0) + cosine
    best = sorted(scores, key=lambda id_: -scores[id_])[:limit]
    texts = await shelf.ask(lambda db: [index.text(db, id_) for id_ in best])
    return [Found(books[i // STRIDE], i % STRIDE, t) for i, t in zip(best, texts, strict=True) if t]


def named(books: Sequence[Book], words: Sequence[str]) -> list[Book]:
    """The books whose titles a wish holds most fully, or else those whose author it names."""
    said, share = set(words), {}
    for book in books:
        title = set(subject_words(book.title.partition(":")[0].partition(";")[0]))
        by_title = len(title & said) if 2 * len(title & said) > len(title) else 0
        share[book] = by_title + 0.5 * bool(said & set(subject_words(book.author)[-1:]))
    most = max(share.values(), default=0)
    return [book for book in books if share[book] == most > 0]


async def add_meaning(shelf: Shelf, encode: Encode) -> bool:
    """Gives a few passages their vectors. False if none waits, or the encoder cannot."""

    def next_few(db: sqlite3.Connection) -> dict[int, str]:
        room = MOST_MEANINGS
        for book in index.books(db, "true ORDER BY passages, id"):
            first, end = book.id * STRIDE, book.id * STRIDE + book.passages
            if (room := room - book.passages) < 0:
                break
            (last,) = db.execute("SELECT max(id) FROM meanings WHERE id < ?", [end]).fetchone()
            if ids := range(max(first, (last or 0) + 1), end)[:CANDIDATES]:
                return {id_: index.text(db, id_) for id_ in ids}
        return {}

    if (
        not (texts := await shelf.ask(next_few))
        or (made := await encode([*texts.values()])) is None
    ):
        return False
    rows = list(zip(_signs(made), texts, strict=True))
    add = "INSERT OR IGNORE INTO meanings SELECT id, ? FROM passages WHERE id = ?"
    await shelf.ask(lambda db: db.executemany(add, rows))
    return True


def _by_words(db: sqlite3.Connection, words: list[str], books: list[Book]) -> dict[int, float]:
    """The passages that hold the rarest of the words, each with a score of up to 1."""
    total, hits, wanted = sum(book.passages for book in books), {}, named(books, words)
    for word in words:
        (found,) = db.execute(
            "SELECT json_group_array(rowid) FROM (SELECT rowid FROM words(?) LIMIT ?)",
            (f'"{word}"', COMMON),
        ).fetchone()
        hits[word] = np.array(json.loads(found), np.int64)
    lists, rarity = [], []
    for word in [word for word in words if 0 < len(hits[word]) < COMMON] or words:
        # Within a book that she names, its name picks no passage. Then its first one wins.
        titled = [book.id for book in wanted if word in words_of(str(book))]
        lists.append(hits[word][~np.isin(hits[word] // STRIDE, titled)])
        rarity.append(np.full(len(lists[-1]), np.log((total + 1) / (len(hits[word]) + 0.5))))
    starts = np.array([book.id * STRIDE for book in wanted], np.int64)
    ids, places = np.unique(np.concatenate([*lists, starts]), return_inverse=True)
    scores = np.bincount(places, np.concatenate([*rarity, np.ones(len(starts))]).clip(0.01))
    scores = scores + np.log(total + 1) * np.isin(ids // STRIDE, starts // STRIDE)
    scores *= np.isin(ids // STRIDE, [book.id for book in books])
    best = np.argsort(-scores, kind="stable")[:CANDIDATES]
    return {int(ids[n]): float(scores[n] / scores[best[0]]) for n in best if scores[n]}


def _meanings(db: sqlite3.Connection) -> dict[int, bytes]:
    return dict(db.execute("SELECT id, signs FROM meanings"))


def _signs(vectors: np.ndarray) -> list[bytes]:
    return [row.tobytes() for row in np.packbits(vectors > 0, axis=1)]


def _cosines(signs: list[bytes], vector: np.ndarray) -> list[float]:
    """Signs keep the root of 2/π of a cosine."""
    bits = np.unpackbits(np.frombuffer(b"".join(signs), np.uint8)).reshape(-1, len(vector))
    dots = 2 * np.einsum("ij,j->i", bits, vector) - vector.sum()
    cosines: list[float] = (dots * (2 / np.pi * len(vector)) ** -0.5).tolist()
    return cosines
