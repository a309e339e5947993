"""Posts that wait to go out by a door, and the bookkeeping that sends each part once."""

import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Literal

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.settings import Settings
from ajar.mailbox.letter import Address

Purpose = Literal["reply", "notice", "alarm", "transmission", "wake", "diary"]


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
    if purpose in ("transmission", "diary") and text.strip():
        text = f"**{author}:** {text}"  # every resident posts from the one bot account
    post = text.strip() and await tx.value(
        "INSERT OR IGNORE INTO posts (key, purpose, author, door, target, message, at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        key,
        purpose,
        author,
        *astuple(address),
        tx.now,
    )
    if post:
        await put_parts(tx, post, [text])


async def put_parts(tx: Transaction, post: int, texts: Iterable[str]) -> None:
    """A post is one part, unless its door divides it before it has sent any."""
    await tx.run("DELETE FROM post_parts WHERE post = ?", post)
    for text in texts:
        nonce = secrets.token_hex(12)  # Discord takes at most 25 characters
        await tx.run(
            "INSERT INTO post_parts (post, text, nonce) VALUES (?, ?, ?)", post, text, nonce
        )


def shared_room(settings: Settings) -> Address | None:
    """Where residents speak to everyone."""
    channel_id = settings.discord.shared_channel_id
    return None if channel_id is None else Address("discord", str(channel_id))


async def queued_for(tx: Transaction, door: str, after: int = 0) -> list[Post]:
    """Oldest first."""
    rows = await tx.rows(
        "SELECT * FROM posts WHERE state != 'posted' AND state = 'queued' AND id > ? AND door = ?"
        " ORDER BY id",
        after,
        door,
    )
    return [_post(row) for row in rows]


async def still_queued(tx: Transaction, post: int) -> Post | None:
    row = await tx.row("SELECT * FROM posts WHERE id = ? AND state = 'queued'", post)
    return None if row is None else _post(row)


async def text_of(tx: Transaction, post: int) -> str:
    rows = await tx.rows("SELECT text FROM post_parts WHERE post = ? ORDER BY id", post)
    return "".join(text for (text,) in rows)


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
        await posted(tx, post)


async def posted(tx: Transaction, post: Post) -> None:
    await _end(tx, post, "posted", None)


async def failed(tx: Transaction, post: Post, cause: str) -> None:
    """Its door will never take it. It is kept for operators to see."""
    await _end(tx, post, "failed", cause)


async def posted_as(tx: Transaction, message_id: int) -> Post | None:
    """The post that one of the bot's messages is a part of."""
    row = await tx.row(
        "SELECT posts.* FROM post_parts JOIN posts ON posts.id = post"
        " WHERE post_parts.message_id = ?",
        message_id,
    )
    return None if row is None else _post(row)


async def is_sending(tx: Transaction, target: str) -> bool:
    """Whether this target may hold a message that `posted_as` does not know yet."""
    return bool(
        await tx.row(
            "SELECT 1 FROM posts JOIN post_parts ON post = posts.id"
            " WHERE state != 'posted' AND state = 'queued' AND target = ?"
            " AND tried_at IS NOT NULL AND post_parts.message_id IS NULL",
            target,
        )
    )


async def _end(tx: Transaction, post: Post, state: str, cause: str | None) -> None:
    if await still_queued(tx, post.id) is None:
        return
    await tx.run("UPDATE posts SET state = ?, cause = ? WHERE id = ?", state, cause, post.id)
    facts = {"post": post.id, "purpose": post.purpose, "event": state}
    await record.append(tx, record.Kind.POST, post.author, facts)


def _post(row: sqlite3.Row) -> Post:
    address = Address(row["door"], row["target"], row["message"])
    return Post(row["id"], row["key"], row["purpose"], row["author"], address, row["cause"])
