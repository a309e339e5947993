"""What the mail holds about one person: shown to them, or erased."""

import json
from typing import Any

from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.privacy import erasure
from ajar.house.privacy.erasure import Clean
from ajar.house.privacy.forgetting import Heard, Person
from ajar.house.prompts.text_store import ERASED

FORGOTTEN = "forgotten"

_NO_MEMBER = "(sender_id GLOB 'resident:*' OR sender_id GLOB 'operator:*')"
_FROM_INSIDE = f"letter IN (SELECT id FROM letters WHERE {_NO_MEMBER})"


async def held(tx: Transaction, sender_id: str) -> list[dict[str, Any]]:
    rows = await tx.rows(
        "SELECT sender AS name, at, state, body AS text, text AS reply FROM letters"
        " LEFT JOIN letter_bodies ON letter_bodies.letter = id"
        " LEFT JOIN replies ON replies.letter = id WHERE sender_id = ? ORDER BY id",
        sender_id,
    )
    return [dict(row) | {"at": iso(row["at"])} for row in rows]


async def from_inside(tx: Transaction) -> list[int]:
    """The letters of residents and operators, which may speak of a member."""
    return [row["id"] for row in await tx.rows(f"SELECT id FROM letters WHERE {_NO_MEMBER}")]


async def take(tx: Transaction, sender_id: str) -> Person:
    """A letter keeps its number, date and state, and the key that stops it being fetched again."""
    rows = await tx.rows("SELECT id, sender FROM letters WHERE sender_id = ?", sender_id)
    await _take_posts(tx, sender_id)
    for table in ("letter_bodies", "replies"):
        await tx.run(
            f"DELETE FROM {table} WHERE letter IN (SELECT id FROM letters WHERE sender_id = ?)",
            sender_id,
        )
    await tx.run(
        "UPDATE letters SET sender_id = ?, sender = '', place = '', characters = 0,"
        " door = NULL, target = NULL, message = NULL WHERE sender_id = ?",
        FORGOTTEN,
        sender_id,
    )
    # Or asking to be forgotten would lift a block.
    await tx.run("DELETE FROM senders WHERE id = ? AND NOT blocked", sender_id)
    return Person(frozenset(row["sender"] for row in rows), frozenset(row["id"] for row in rows))


async def scrub(
    tx: Transaction, clean: Clean, clean_alarm: Clean, clean_near: Clean, heard: Heard
) -> None:
    """Other members' letters, and her replies to them, are theirs and stay as they are."""
    sent = f"letter {erasure.among(heard.letters)}"
    posted = f"post IN (SELECT id FROM posts WHERE key {erasure.among(heard.posts)})"
    await erasure.scrub(tx, clean_near, "letter_bodies", "body", where=sent)
    await erasure.scrub(tx, clean_near, "replies", "text", where=sent)
    await erasure.scrub(tx, clean_near, "post_parts", "text", where=posted)
    await erasure.scrub(tx, clean, "letter_bodies", "body", where=_FROM_INSIDE)
    await erasure.scrub(tx, clean, "replies", "text", where=_FROM_INSIDE)
    of = "post IN (SELECT id FROM posts WHERE purpose IN ({}))".format
    await erasure.scrub(tx, clean, "post_parts", "text", where=of("'wake', 'transmission'"))
    await erasure.scrub(tx, clean_alarm, "post_parts", "text", where=of("'alarm'"))


async def _take_posts(tx: Transaction, sender_id: str) -> None:
    """One that is on Discord keeps its row, so that a reply to it is still known for a letter."""
    rows = await tx.rows(
        """
        SELECT id FROM posts WHERE instr(key || ':', 'welcome:' || ?1 || ':') = 1
            OR instr(key, 'refused:' || ?1 || ':') = 1
        UNION SELECT posts.id FROM letters JOIN posts
            ON posts.key IN ('reply:' || letters.id, 'shelved:' || letters.id,
                             'receipt:' || letters.key)
            OR posts.key BETWEEN 'edit:' || letters.id || ':' AND 'edit:' || letters.id || ';'
        WHERE sender_id = ?1
        """,
        sender_id,
    )
    posts, among = json.dumps([row["id"] for row in rows]), "(SELECT value FROM json_each(?1))"
    await tx.run(f"DELETE FROM post_parts WHERE post IN {among} AND message_id IS NULL", posts)
    await tx.run(f"UPDATE post_parts SET text = ?2 WHERE post IN {among}", posts, ERASED)
    await tx.run(
        "UPDATE posts SET key = ?2 || ':' || id, state = 'posted', cause = NULL,"
        f" door = NULL, target = NULL, message = NULL WHERE id IN {among}",
        posts,
        FORGOTTEN,
    )
