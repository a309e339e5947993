"""Posts that wait to go out to Discord, and the bookkeeping that sends each part once."""

import secrets
import sqlite3
from dataclasses import dataclass
from typing import Literal

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.mailbox.letter import Address
from ajar.mailbox.splitting import split_post

Purpose = Literal["reply", "notice", "alarm", "transmission", "wake"]


@dataclass(frozen=True)
class Post:
    id: int
    key: str
    purpose: Purpose
    author: str
    address: Address
    cause: str | None
    """Why it could not be delivered."""


@dataclass(frozen=True)
class Part:
    id: int
    text: str
    nonce: str
    tried_at: float | None
    """Set before the first try. From then on the part may be on Discord already."""
    tried_after: int | None
    message_id: int | None


async def queue(
    tx: Transaction, key: str, purpose: Purpose, author: str, address: Address, text: str
) -> None:
    """Queues `text`, unless a post with this key ever was. Blank text makes no post."""
    if purpose == "transmission" and text.strip():
        text = f"**{author}:** {text}"  # every resident posts from the one bot account
    texts = split_post(text)
    post = texts and await tx.value(
        "INSERT OR IGNORE INTO posts (key, purpose, author, channel_id, message_id, user_id, at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        key,
        purpose,
        author,
        address.channel_id,
        address.message_id,
        address.user_id,
        tx.now,
    )
    for part in texts if post else ():
        await tx.run(
            "INSERT INTO post_parts (post, text, nonce) VALUES (?, ?, ?)",
            post,
            part,
            secrets.token_hex(12),  # Discord takes at most 25 characters
        )


async def unposted(tx: Transaction, state: Literal["queued", "failed"]) -> list[Post]:
    """Oldest first."""
    rows = await tx.rows("SELECT * FROM posts WHERE state != 'posted' AND state = ?", state)
    return sorted(map(_post, rows), key=lambda post: post.id)


async def find(tx: Transaction, key: str) -> Post | None:
    row = await tx.row("SELECT * FROM posts WHERE key = ?", key)
    return None if row is None else _post(row)


async def parts(tx: Transaction, post: Post) -> list[Part]:
    rows = await tx.rows(
        "SELECT id, text, nonce, tried_at, tried_after, message_id FROM post_parts"
        " WHERE post = ? ORDER BY id",
        post.id,
    )
    return [Part(*row) for row in rows]


async def trying(tx: Transaction, part: Part, after: int) -> None:
    """To be committed before the part is sent. `after` is any message id from before now."""
    await tx.run(
        "UPDATE post_parts SET tried_at = ?, tried_after = ? WHERE id = ? AND tried_at IS NULL",
        tx.now,
        after,
        part.id,
    )


async def sent(tx: Transaction, post: Post, part: Part, message_id: int) -> None:
    await tx.run("UPDATE post_parts SET message_id = ? WHERE id = ?", message_id, part.id)
    if not await tx.row("SELECT 1 FROM post_parts WHERE post = ? AND message_id IS NULL", post.id):
        await _end(tx, post, "posted", None)


async def failed(tx: Transaction, post: Post, cause: str) -> None:
    """Discord will never take it. It is kept for operators to see."""
    await _end(tx, post, "failed", cause)


async def posted_as(tx: Transaction, message_id: int) -> Post | None:
    """The post that one of the bot's messages is a part of."""
    row = await tx.row(
        "SELECT posts.* FROM post_parts JOIN posts ON posts.id = post"
        " WHERE post_parts.message_id = ?",
        message_id,
    )
    return None if row is None else _post(row)


async def is_sending(tx: Transaction, channel_id: int) -> bool:
    """Whether this channel may hold a message that `posted_as` does not know yet."""
    return bool(
        await tx.row(
            "SELECT 1 FROM posts JOIN post_parts ON post = posts.id"
            " WHERE state != 'posted' AND state = 'queued' AND channel_id = ?"
            " AND tried_at IS NOT NULL AND post_parts.message_id IS NULL",
            channel_id,
        )
    )


async def _end(tx: Transaction, post: Post, state: str, cause: str | None) -> None:
    await tx.run("UPDATE posts SET state = ?, cause = ? WHERE id = ?", state, cause, post.id)
    facts = {"post": post.id, "purpose": post.purpose, "event": state}
    await record.append(tx, record.Kind.POST, post.author, facts)


def _post(row: sqlite3.Row) -> Post:
    address = Address(row["channel_id"], row["message_id"], row["user_id"])
    return Post(row["id"], row["key"], row["purpose"], row["author"], address, row["cause"])
