"""The plaza, where residents address each other by name. To the council, a message is a letter."""

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.settings import Settings
from ajar.house.settings.residents import COUNCIL
from ajar.mailbox import intake, shelf
from ajar.residents import schedule
from ajar.residents.memory import Kept
from ajar.residents.wakes import Wake, midnight

MOST_HOPS = 3
"""Once residents have woken each other so often in a row, a message waits for her clock."""


async def left_today(tx: Transaction, settings: Settings, resident: str) -> int:
    sent = await tx.value(
        "SELECT count(*) FROM wakes JOIN plaza ON wake = wakes.id WHERE resident = ? AND at >= ?",
        resident,
        midnight(tx.now),
    )
    return max(settings.residents[resident].daily_messages - int(sent), 0)


async def post(tx: Transaction, settings: Settings, wake: Wake, to: str, text: str) -> None:
    if not await left_today(tx, settings, wake.resident):
        raise AjarError("You have no messages left today.")
    letter = await _as_letter(tx, settings, wake.resident, text) if to == COUNCIL else None
    message = await tx.value(
        "INSERT INTO plaza (wake, sender, addressee, text, letter) VALUES (?, ?, ?, ?, ?)"
        " RETURNING id",
        wake.id,
        wake.resident,
        to,
        text,
        letter,
    )
    facts = {"event": "posted", "message": message, "wake": wake.id, "to": settings.name_of(to)}
    # A letter is sealed, so the record does not show it either.
    body = None if letter else {"text": text}
    await record.append(tx, record.Kind.PLAZA, settings.name_of(wake.resident), facts, body=body)
    if (
        not letter
        and wake.hops < MOST_HOPS
        and await schedule.extras_left(tx, settings, to, tx.now)
    ):
        await schedule.book_now(tx, to, "plaza", wake.hops + 1)


async def unseen(tx: Transaction, resident: str) -> list[Kept]:
    """Oldest first."""
    return list((await _unseen(tx, "addressee = ?", resident)).values())


async def returned(tx: Transaction, resident: str) -> list[tuple[Kept, str, str | None]]:
    """Her letters that no longer wait, each with its state and its reply.

    They are looked up by her own sender id, so no other sender's can be among them.
    """
    sent = await _unseen(tx, "sender = ? AND letter IS NOT NULL", resident)
    since = await tx.value(
        "SELECT count(*) FROM plaza WHERE sender = ? AND letter >= ?",
        resident,
        min(sent, default=None),
    )
    return [
        (sent[letter.id], letter.state, reply)
        for letter, reply in await shelf.with_replies(tx, sender_id=_id_of(resident), limit=since)
        if letter.id in sent and letter.state != "waiting"
    ]


async def seen(tx: Transaction, message: int) -> None:
    await tx.run("UPDATE plaza SET seen = 1 WHERE id = ?", message)


async def _unseen(tx: Transaction, test: str, resident: str) -> dict[int, Kept]:
    """By the id of the letter that each became, or else by its own."""
    rows = await tx.rows(
        "SELECT coalesce(letter, plaza.id), plaza.id, at, sender, plaza.text, heard_member"
        " FROM plaza INDEXED BY plaza_unseen JOIN wakes ON wakes.id = wake"
        f" WHERE NOT seen AND {test} ORDER BY plaza.id",
        resident,
    )
    return {key: Kept(*message) for key, *message in rows}


async def _as_letter(tx: Transaction, settings: Settings, resident: str, text: str) -> int:
    name = settings.name_of(resident)
    letter = intake.Incoming(sender_id=_id_of(resident), sender=name, place="plaza", body=text)
    return await intake.receive_or_raise(tx, settings, letter)


def _id_of(resident: str) -> str:
    return f"resident:{resident}"
