"""What becomes of letters once she has opened her mailbox."""

from collections.abc import Sequence
from dataclasses import dataclass

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.messages import say
from ajar.mailbox import outbox, shelf
from ajar.mailbox.files import File
from ajar.mailbox.intake import note
from ajar.mailbox.letter import Letter


@dataclass(frozen=True)
class Unsealed:
    letter: Letter
    body: str
    """With whatever a model has made of its files."""
    pictures: tuple[File, ...] = ()
    """Those that she is to see for herself."""


async def next_in_line(tx: Transaction, count: int) -> list[Letter]:
    """The letters to show her next. The first of some quick messages stands for them all.

    Letters never shown come before those that she left unanswered. Among them each sender gets
    one before any gets a second. A sender's place in line is the age of their oldest letter, or
    the moment when they were last served if that is later, so a pile from one holds nobody up.
    """
    rows = await tx.rows(
        """
        SELECT letters.* FROM letters INDEXED BY letters_waiting
        JOIN senders ON senders.id = sender_id
        WHERE state = 'waiting' AND NOT EXISTS (
            SELECT 1 FROM letters earlier INDEXED BY letters_by_burst
            WHERE burst = letters.burst AND earlier.id < letters.id AND state = 'waiting'
        )
        WINDOW pile AS (PARTITION BY sender_id, shown_turn ORDER BY letters.id)
        ORDER BY coalesce(shown_turn, 0), row_number() OVER pile,
            max(min(letters.id) OVER pile, served_behind + 0.5), served_as
        LIMIT ?
        """,
        count,
    )
    return [shelf.from_row(row) for row in rows]


async def with_those_after(tx: Transaction, letter: Letter) -> list[Letter]:
    """It, and the quick messages that followed it and still wait."""
    rows = await tx.rows(
        "SELECT * FROM letters INDEXED BY letters_by_burst"
        " WHERE burst = ? AND id > ? AND state = 'waiting' ORDER BY id",
        letter.burst,
        letter.id,
    )
    return [letter, *map(shelf.from_row, rows)]


async def unseal(tx: Transaction, letter: Letter) -> Unsealed | None:
    """The letter's text as it stands now, or None if it has just been withdrawn."""
    body = await tx.value("SELECT body FROM letter_texts WHERE letter = ?", letter.id)
    return None if body is None else Unsealed(letter, body)


async def answer(
    tx: Transaction,
    letter: Letter,
    turn: int,
    author: str,
    reply: str,
    before: Sequence[Letter] = (),
) -> None:
    """Stores her reply with its turn and queues it, unless the letter was withdrawn meanwhile.

    It also answers the quick messages `before` it.
    """
    if not await tx.row(
        "UPDATE letters SET state = 'answered', read_turn = ?1, shown_turn = ?1"
        " WHERE id = ?2 AND state = 'waiting' RETURNING 1",
        turn,
        letter.id,
    ):
        return
    await tx.run("INSERT INTO replies VALUES (?, ?)", letter.id, reply)
    await _served(tx, letter)
    for earlier in before:
        await tx.run(
            "UPDATE letters SET state = 'answered', read_turn = ?1, shown_turn = ?1,"
            " answered_with = ?2 WHERE id = ?3",
            turn,
            letter.id,
            earlier.id,
        )
        await note(tx, earlier.id, "answered together", turn)
    await note(tx, letter.id, "answered", turn)
    if letter.address is not None:
        await outbox.queue(tx, f"reply:{letter.id}", "reply", author, letter.address, reply)


async def keep_as_read(tx: Transaction, letter: Letter, read: str) -> None:
    """Undoes an edit that came while she wrote, and lets the new text wait as a letter of its own.

    That one takes the key, so that further edits reach it. This one's key becomes `key#id`.
    """
    row = dict((await tx.rows("SELECT * FROM letters WHERE id = ?", letter.id))[0])
    await tx.run(
        "UPDATE letters SET key = key || '#' || id, characters = ? WHERE id = ?",
        len(read),
        letter.id,
    )
    row |= {"id": None, "at": tx.now, "shown_turn": None, "seen": 0, "burst": None}
    edit = await tx.value(
        f"INSERT INTO letters ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING id",
        *row.values(),
    )
    await tx.run("UPDATE letter_bodies SET letter = ? WHERE letter = ?", edit, letter.id)
    await tx.run("INSERT INTO letter_bodies (letter, body) VALUES (?, ?)", letter.id, read)
    await tx.run(
        "INSERT INTO quotations SELECT ?, key, sender_id, text FROM quotations WHERE letter = ?",
        edit,
        letter.id,
    )
    await note(tx, edit, "stored")


async def leave(tx: Transaction, letter: Letter, turn: int, *, seen: bool) -> None:
    """It got no answer, so it stays unread and goes to the back, whether or not she saw it."""
    await tx.run(
        "UPDATE letters SET shown_turn = ?, seen = seen OR ? WHERE id = ?", turn, seen, letter.id
    )
    await _served(tx, letter)


async def shelve(tx: Transaction, turn: int, name: str) -> None:
    """Sets down every letter that she saw and left, and tells the senders."""
    rows = await tx.rows(
        "UPDATE letters SET state = 'shelved' WHERE state = 'waiting' AND seen RETURNING *"
    )
    shelved = sorted(map(shelf.from_row, rows), key=lambda letter: letter.id)
    for letter in shelved:
        await note(tx, letter.id, "shelved", turn)
    for letter in {letter.burst or letter.id: letter for letter in shelved}.values():
        if letter.address is not None:
            text = say(letter.language, "letter.shelved", name=name)
            await outbox.queue(
                tx, f"shelved:{letter.id}", "notice", record.HOUSE, letter.address, text
            )


async def _served(tx: Transaction, letter: Letter) -> None:
    await tx.run(
        "UPDATE senders SET served_behind = (SELECT max(id) FROM letters),"
        " served_as = (SELECT max(served_as) + 1 FROM senders) WHERE id = ?",
        letter.sender_id,
    )
