"""What members say in the shared channel, kept until a resident chooses to read it."""

from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.messages import ENGLISH, say
from ajar.house.text import one_line, storable
from ajar.mailbox.intake import NAME_CHARACTERS, TurnedAway
from ajar.mailbox.outbox import Post

KEPT = 500
"""Older messages are dropped, unless they still wait for their addressee."""
MOST_WAITING = 20


@dataclass(frozen=True)
class Said:
    key: str
    sender_id: str
    sender: str
    at: float
    text: str
    addressee: str | None = None
    """A resident's section name, if it answers her post, calls her or came by `/sage`."""
    private: bool = False
    """No other member saw it, so it may reach none."""


def post_key(resident: str, wake: int) -> str:
    return f"wake:{resident}:{wake}"


def author_of(post: Post) -> str:
    """The section name of the resident whose wake made this post."""
    return post.key.split(":")[1]


async def hear(tx: Transaction, said: Said, language: str = ENGLISH) -> TurnedAway | None:
    """Stores a message once, and takes a second delivery as an edit. Its door checks its length."""
    if await tx.row("SELECT 1 FROM room_messages WHERE key = ?", said.key):
        await edit(tx, said.key, said.text)
        return None
    waiting = await tx.value(
        "SELECT count(*) FROM room_messages WHERE waiting AND addressee = ? AND sender_id = ?",
        said.addressee,
        said.sender_id,
    )
    if waiting >= MOST_WAITING:
        return TurnedAway(say(language, "remark.too_many", count=waiting))
    newest = await tx.value(
        "INSERT INTO room_messages (key, sender_id, sender, at, text, addressee, waiting, private)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        said.key,
        said.sender_id,
        one_line(said.sender, NAME_CHARACTERS),
        said.at,
        storable(said.text),
        said.addressee,
        said.addressee is not None,
        said.private,
    )
    await tx.run("DELETE FROM room_messages WHERE id <= ? AND NOT waiting", newest - KEPT)
    return None


async def edit(tx: Transaction, key: str, text: str) -> None:
    """Gives the message with this key its new text, if there is such a message."""
    if not text.strip():
        await withdraw(tx, key)
    else:
        await tx.run(
            "UPDATE room_messages SET text = ?1, read_to = 0 WHERE key = ?2 AND text != ?1",
            storable(text),
            key,
        )


async def withdraw(tx: Transaction, key: str) -> None:
    await tx.run("DELETE FROM room_messages WHERE key = ?", key)


async def mark(tx: Transaction) -> int:
    """A number that grows by one whenever a member speaks."""
    return int(await tx.value("SELECT seq FROM sqlite_sequence WHERE name = 'room_messages'") or 0)


async def confidant(tx: Transaction, wake: int) -> str | None:
    """The member whose private message the wake has read. From then on it speaks to them alone."""
    sql = "SELECT sender_id FROM room_readings WHERE wake = ? AND private"
    sender_id: str | None = await tx.value(sql, wake)
    return sender_id


async def waiting_for(tx: Transaction, resident: str) -> int:
    sql = "SELECT count(*) FROM room_messages WHERE waiting AND addressee = ?"
    return int(await tx.value(sql, resident))


async def settle(tx: Transaction, wake: int) -> None:
    """What this wake read no longer waits. It is for a wake whose model answered to the end."""
    for id_, text, read_to in await tx.rows(
        "SELECT id, text, here.read_to FROM room_readings here JOIN room_messages ON id = message"
        " WHERE wake = ? AND waiting",
        wake,
    ):
        sql = "UPDATE room_messages SET read_to = ?, waiting = ? WHERE id = ?"
        await tx.run(sql, read_to, read_to < len(folded(text)), id_)


def folded(text: str) -> str:
    """On one line, so that no message can pass for two, and erasing one has a clear end."""
    return " ".join(text.split())
