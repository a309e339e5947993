"""Looks letters up without opening them."""

import sqlite3
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.privacy.erasure import among
from ajar.house.prompts.text_store import ERASED
from ajar.house.text import one_line
from ajar.mailbox.intake import DAY, NAME_CHARACTERS
from ajar.mailbox.letter import Address, Letter
from ajar.mailbox.outbox import Purpose


@dataclass(frozen=True)
class RepliedTo:
    purpose: Purpose
    author: str
    text: str
    letter: Letter | None
    """If the post is her reply: the letter that it answered, which may be another sender's."""


def from_row(row: sqlite3.Row) -> Letter:
    return Letter(
        row["id"],
        row["sender_id"],
        row["sender"],
        row["place"],
        row["at"],
        row["characters"],
        row["state"],
        row["shown_turn"],
        bool(row["seen"]),
        row["read_turn"],
        row["door"] and Address(row["door"], row["target"], row["message"]),
        bool(row["open"]),
        bool(row["private"]),
        row["answers"],
        row["language"],
        row["burst"],
        row["answered_with"],
    )


async def find(tx: Transaction, letter: int) -> Letter:
    (row,) = await tx.rows("SELECT * FROM letters WHERE id = ?", letter)
    return from_row(row)


async def replied_to(tx: Transaction, letter: Letter) -> RepliedTo | None:
    """The post that a letter replies to, unless its text has been erased."""
    post = await tx.row("SELECT * FROM posts WHERE id = ?", letter.answers)
    parts = await tx.rows("SELECT text FROM post_parts WHERE post = ? ORDER BY id", letter.answers)
    if post is None or not (text := "".join(row[0] for row in parts if row[0] != ERASED)):
        return None
    kind, _, number = post["key"].partition(":")
    answered = await find(tx, int(number)) if kind == "reply" else None
    return RepliedTo(post["purpose"], post["author"], text, answered)


async def waiting(tx: Transaction, limit: int = -1) -> list[Letter]:
    """Oldest first."""
    rows = await tx.rows(
        "SELECT * FROM letters INDEXED BY letters_waiting WHERE state = 'waiting'"
        " ORDER BY id LIMIT ?",
        limit,
    )
    return [from_row(row) for row in rows]


async def with_replies(
    tx: Transaction, *, sender_id: str | None = None, limit: int = -1
) -> list[tuple[Letter, str | None]]:
    """The newest letters, of one sender or of all, oldest first, each with her reply if any."""
    rows = await tx.rows(
        "SELECT letters.*, replies.text AS reply FROM letters"
        " LEFT JOIN replies ON letter = coalesce(answered_with, id)"
        f" WHERE {'? IS NULL' if sender_id is None else 'sender_id = ?'} ORDER BY id DESC LIMIT ?",
        sender_id,
        limit,
    )
    return [(from_row(row), row["reply"]) for row in reversed(rows)]


async def deleted(tx: Transaction, letters: Iterable[Letter]) -> set[int]:
    listed = among(letter.id for letter in letters)
    return {
        id_ for (id_,) in await tx.rows(f"SELECT letter FROM deleted_letters WHERE letter {listed}")
    }


async def usual_wait(tx: Transaction) -> float | None:
    """The median seconds to a reply, of the last twenty that she gave within a month."""
    rows = await tx.rows(
        "SELECT max(turns.at - letters.at, 0), turns.at FROM replies"
        " CROSS JOIN letters ON letters.id = letter CROSS JOIN turns ON turns.id = read_turn"
        " ORDER BY letter DESC LIMIT 20"
    )
    waits = [wait for wait, at in rows if at > tx.now - 30 * DAY]
    return statistics.median(waits) if waits else None


async def tally(tx: Transaction) -> dict[str, int]:
    """How many letters are in each state."""
    rows = await tx.rows("SELECT state, count(*) FROM letters GROUP BY state")
    return dict.fromkeys(("waiting", "answered", "shelved", "withdrawn"), 0) | dict(
        map(tuple, rows)
    )


async def sender_id_of(tx: Transaction, sender: str) -> str:
    """From a sender's id, a bare Discord id or a name. An id wins: anyone can take it as a name."""
    name = one_line(sender, NAME_CHARACTERS)
    whole = one_line(sender, 200)
    rows = await tx.rows(
        "SELECT id FROM (SELECT id FROM senders UNION SELECT sender_id FROM members)"
        " WHERE id IN (?1, 'discord:' || ?1)",
        whole,
    ) or await tx.rows(
        "SELECT sender_id FROM letters WHERE sender = ?1"
        " UNION SELECT sender_id FROM members WHERE name = ?1 ORDER BY 1",
        name,
    )
    match [str(row[0]) for row in rows]:
        case [found]:
            return found
        case []:
            raise AjarError(f"Nobody with the name or id “{whole}” has written.")
        case several:
            raise AjarError(f"Several senders are called {name}. Give an id: {', '.join(several)}.")
