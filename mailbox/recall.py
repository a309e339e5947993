"""Finds what a sender and she have said to each other that bears on a new letter."""

import json
from dataclasses import dataclass
from datetime import datetime

from ajar.house.database import Database, Transaction
from ajar.house.search.index import Encode, Index
from ajar.house.search.ranking import Query, search
from ajar.mailbox.letter import Letter

INDEX = Index(
    "recall",
    "SELECT entry.key, at, iif(entry.key % 2, (SELECT text FROM replies WHERE letter = id),"
    " (SELECT body FROM letter_texts WHERE letter = id))"
    " FROM entry CROSS JOIN letters ON id = entry.key / 2",
)


@dataclass(frozen=True, order=True)
class Said:
    """A letter, her reply to it, or a passage of a long one. They sort as they were said."""

    letter: int
    hers: bool
    start: int
    end: int
    at: float
    """When the letter was sent."""
    whole_text: str


async def recall(
    db: Database, letter: Letter, body: str, encode: Encode, now: datetime, limit: int
) -> list[Said]:
    """The newest exchange in the letter's place, and then the rest with the best first."""
    async with db.read() as tx:
        scopes = await _scopes(tx, letter)
    query = Query(body, now, [*scopes.values()], limit, newest=1.5, length=0.5)
    passages = await search(db, INDEX, query, encode)
    async with db.read() as tx:
        newest = await INDEX.newest(tx, scopes[letter.place], 2) if letter.place in scopes else []
        texts = await INDEX.texts(tx, {passage.key for passage in (*newest, *passages)})
    return [
        Said(p.key // 2, bool(p.key % 2), p.start, p.end, *texts[p.key])
        for p in dict.fromkeys((*newest, *passages))
        if texts[p.key][1][p.start :]
    ]


async def ends(tx: Transaction, letter: Letter) -> tuple[int, list[Said], list[Said]]:
    """How many exchanges `recall` has to choose from, and the first and the last of them."""
    ((count, first, last),) = await tx.rows(
        "SELECT count(*), min(id), max(id) FROM letters JOIN replies ON letter = id"
        " WHERE sender_id = ? AND place IN (SELECT value FROM json_each(?))",
        letter.sender_id,
        json.dumps([*await _scopes(tx, letter)]),
    )
    return (count, await _exchange(tx, first), await _exchange(tx, last)) if count else (0, [], [])


async def _exchange(tx: Transaction, answered: int) -> list[Said]:
    """The messages that got one reply, and then that reply."""
    rows = await tx.rows(
        "SELECT 2 * id FROM letters JOIN letter_bodies ON letter = id"
        " WHERE burst = (SELECT burst FROM letters WHERE id = ?1) AND answered_with = ?1",
        answered,
    )
    texts = await INDEX.texts(tx, {*(key for (key,) in rows), 2 * answered, 2 * answered + 1})
    return sorted(
        Said(k // 2, bool(k % 2), 0, len(text), at, text) for k, (at, text) in texts.items()
    )


async def _scopes(tx: Transaction, letter: Letter) -> dict[str, int]:
    """By place: in private all of the sender's, and in public only the one that they write in."""
    # It steps from place to place, where GROUP BY would read every letter.
    rows = await tx.rows(
        """
        WITH RECURSIVE places (name) AS (
            SELECT iif(?3, (SELECT min(place) FROM letters WHERE sender_id = ?1), ?2)
            UNION ALL SELECT (SELECT min(place) FROM letters WHERE sender_id = ?1 AND place > name)
            FROM places WHERE ?3 AND name NOT NULL
        )
        SELECT name, (SELECT min(id) FROM letters WHERE sender_id = ?1 AND place = name) FROM places
        """,
        letter.sender_id,
        letter.place,
        letter.private,
    )
    return {place: first for place, first in rows if first}
