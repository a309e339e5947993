"""What the mail holds about one person: shown to them, or erased."""

import json
from dataclasses import astuple

from ajar.house.audit.purposes import OnLetter, letter_in
from ajar.house.database import Transaction
from ajar.house.privacy.erasers import Eraser, Person, Scrub
from ajar.house.privacy.following import FROM_INSIDE
from ajar.house.prompts.text_store import ERASED
from ajar.mailbox import quotations
from ajar.mailbox.letter import Address

FORGOTTEN = "forgotten"

_INSIDE = f"letter IN (SELECT id FROM letters WHERE {FROM_INSIDE})"
_POSTS = "post IN (SELECT id FROM posts WHERE {})".format


async def take(tx: Transaction, sender_id: str) -> Person:
    """A letter keeps its number, date and state, and the key that stops it being fetched again."""
    rows = await tx.rows("SELECT id FROM letters WHERE sender_id = ?", sender_id)
    await quotations.take(tx, sender_id)
    await _take_posts(tx, sender_id)
    for table in ("letter_bodies", "replies"):
        await tx.run(
            f"DELETE FROM {table} WHERE letter IN (SELECT id FROM letters WHERE sender_id = ?)",
            sender_id,
        )
    await tx.run(
        "UPDATE letters SET sender_id = ?, sender = '', place = '', characters = 0,"
        " language = 'en', door = NULL, target = NULL, message = NULL WHERE sender_id = ?",
        FORGOTTEN,
        sender_id,
    )
    # Or asking to be forgotten would lift a block.
    await tx.run("DELETE FROM senders WHERE id = ? AND NOT blocked", sender_id)
    letters = frozenset(id_ for (id_,) in rows)
    # A request may be for one open letter instead, by its source. See `deletion.erase_letter`.
    sources = {sender_id} if letter_in(sender_id) else {str(OnLetter(id_)) for id_ in letters}
    return Person(letters=letters, sources=frozenset(sources))


async def _take_posts(tx: Transaction, sender_id: str) -> None:
    """One that is on Discord keeps its row, so that a reply to it is still known for a letter."""
    rows = await tx.rows(
        """
        SELECT id FROM posts WHERE instr(key || ':', 'welcome:' || ?1 || ':') = 1
            OR instr(key, 'refused:' || ?1 || ':') = 1
            OR purpose = 'wake' AND door = ?2 AND target = ?3
        UNION SELECT posts.id FROM letters JOIN posts
            ON posts.key IN ('reply:' || letters.id, 'shelved:' || letters.id,
                             'receipt:' || letters.key)
            OR posts.key BETWEEN 'edit:' || letters.id || ':' AND 'edit:' || letters.id || ';'
            OR posts.key BETWEEN 'unread:' || letters.id || ':' AND 'unread:' || letters.id || ';'
        WHERE sender_id = ?1
        """,
        sender_id,
        *astuple(Address.of_person(sender_id))[:2],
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


ERASER = Eraser(
    held={
        "letters": "SELECT sender AS name, at, state, seen AS read_and_left, open, body AS text,"
        " text AS reply FROM letters LEFT JOIN letter_bodies ON letter_bodies.letter = id"
        " LEFT JOIN replies ON replies.letter = id WHERE sender_id = ? ORDER BY id",
        "files": "SELECT at, name, length(data) AS bytes, seconds, words FROM letter_files"
        " JOIN letters ON letters.id = letter WHERE sender_id = ? ORDER BY letter, number",
        "quoted": "SELECT DISTINCT text FROM quotations WHERE sender_id = ? AND text NOT NULL",
    },
    take=take,
    taken="letters.sender_id,sender,place,door,target,message posts.key,cause,door,target,message"
    " letters.language quotations.key,sender_id,text senders.id"
    " letter_files.name,source,words",
    # Other members' letters, and her replies to them, are theirs and stay as they are.
    scrubs=[
        Scrub("letter_bodies", "body", _INSIDE, near="letter {sent_letters}"),
        Scrub("replies", "text", _INSIDE, near="letter {sent_letters}"),
        Scrub("post_parts", "text", _POSTS("purpose = 'alarm'"), form="alarm"),
        Scrub(
            "post_parts",
            "text",
            _POSTS("purpose NOT IN ('reply', 'notice', 'alarm')"),
            near=_POSTS("key {post_keys}"),
        ),
    ],
    kept={
        "A message's id, so that it is not fetched again": "letters.key turned_away.key",
        "The house's own labels": "post_parts.nonce posts.purpose,author turned_away.why",
        "Emptied as soon as the deletion is finished": "deleted_letters.phrases",
    },
)
