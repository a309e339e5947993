"""Takes letters in, once each, and lets their senders change or withdraw them while sealed."""

import time
from dataclasses import astuple, dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict

from ajar.house.audit import record
from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.messages import ENGLISH, say
from ajar.house.privacy import by_operators
from ajar.house.settings import Settings
from ajar.house.text import one_line, storable
from ajar.mailbox import bursts, deletion, files, outbox, quotations
from ajar.mailbox.files import File, Unread
from ajar.mailbox.letter import Address
from ajar.mailbox.quotations import Quotation

NAME_CHARACTERS = 32
DAY = 24 * 3600
OPEN_NOTICE = say(ENGLISH, "letter.open")


class Incoming(BaseModel):
    """A message at the door."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sender_id: str
    """Stable and unique among doors: `discord:1234`, `terminal:ada`, `resident:sage`."""
    sender: Annotated[str, AfterValidator(lambda name: one_line(name, NAME_CHARACTERS))]
    place: str
    """She remembers a correspondence only within one place, such as one channel or one DM."""
    body: Annotated[str, AfterValidator(storable)]
    key: str | None = None
    address: Address | None = None
    """Where the reply is posted. Without one it is only stored."""
    open: bool = False
    """Its sender lets her council hear it."""
    private: bool = False
    """Nobody but its sender sees the place where it is answered."""
    answers: int | None = None
    """The post that it replies to."""
    quoted: Quotation | None = None
    files: tuple[File, ...] = ()
    unread: tuple[Unread, ...] = ()
    """The body names both these and the `files`."""
    sent_at: float | None = None
    """With it, the letter may be read together with those just before and after it."""
    language: str = ENGLISH
    """That of the house's notices to its sender."""
    from_bot: bool = False
    oversized: bool = False
    """Set by a door that left part of it unfetched, as too large to be within the limit."""
    objection: str | None = None
    """Set by a door that could not read it at all: a sentence for the sender."""

    def but(self, **changes: object) -> Self:
        return self.model_validate(dict(self) | changes)


def from_terminal(sender: str, text: str, *, open: bool = False) -> Incoming:
    letter = Incoming(sender_id=f"terminal:{sender}", sender=sender, place="terminal", body=text)
    return letter.but(sent_at=time.time(), open=open, private=True)


@dataclass(frozen=True)
class Stored:
    letter: int
    new: bool


@dataclass(frozen=True)
class TurnedAway:
    why: str
    """A sentence for the sender."""


async def receive(tx: Transaction, settings: Settings, incoming: Incoming) -> Stored | TurnedAway:
    """Stores one sealed letter or refuses it, and queues whatever notice its sender is due."""
    if verdict := await earlier_verdict(tx, incoming.key):
        return verdict
    if why := await _objection(tx, settings, incoming):
        if incoming.key is not None:
            await tx.run("INSERT INTO turned_away VALUES (?, ?)", incoming.key, why)
        await tell_refusal(tx, incoming, why)
        return TurnedAway(why)

    await tx.run("INSERT OR IGNORE INTO senders (id) VALUES (?)", incoming.sender_id)
    letter = await tx.value(
        "INSERT INTO letters (key, sender_id, sender, place, door, target, message, at,"
        " characters, open, private, answers, sent_at, language)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        incoming.key,
        incoming.sender_id,
        incoming.sender,
        incoming.place,
        *(astuple(incoming.address) if incoming.address else (None, None, None)),
        tx.now,
        len(incoming.body),
        incoming.open,
        incoming.private,
        incoming.answers,
        incoming.sent_at,
        incoming.language,
    )
    await tx.run("INSERT INTO letter_bodies VALUES (?, ?)", letter, incoming.body)
    await files.put(tx, letter, incoming.files)
    await bursts.join(tx, letter)
    if incoming.quoted:
        await quotations.keep(tx, letter, incoming.quoted)
    await note(tx, letter, "stored")
    await notify(tx, incoming, _welcome(incoming), stored_notice(settings, incoming))
    unread = files.notice(incoming.language, incoming.unread)
    await notify(tx, incoming, f"unread:{letter}:stored", unread)
    return Stored(letter, new=True)


async def receive_or_raise(tx: Transaction, settings: Settings, incoming: Incoming) -> int:
    """The stored letter's id, for a sender who is told of a refusal by its error."""
    verdict = await receive(tx, settings, incoming)
    if isinstance(verdict, TurnedAway):
        raise AjarError(verdict.why)
    return verdict.letter


async def earlier_verdict(tx: Transaction, key: str | None) -> Stored | TurnedAway | None:
    """What became of the message with this key, if it has been at the door before."""
    if known := await tx.value("SELECT id FROM letters WHERE key = ?", key):
        return Stored(known, new=False)
    if why := await tx.value("SELECT why FROM turned_away WHERE key = ?", key):
        return TurnedAway(why)
    return None


async def is_waiting(tx: Transaction, key: str | None) -> bool:
    return bool(await tx.row("SELECT 1 FROM letters WHERE key = ? AND state = 'waiting'", key))


async def is_unopened(tx: Transaction, key: str) -> bool:
    """It waits, and no prompt has held it."""
    held = await tx.row(
        "SELECT 1 FROM texts JOIN letters ON letters.id = letter WHERE key = ?", key
    )
    return not held and await is_waiting(tx, key)


async def send_receipt(tx: Transaction, incoming: Incoming) -> None:
    """For a door that has no quieter way to say so. A first letter has its notice already."""
    welcome = await outbox.find(tx, _welcome(incoming))
    welcomed = welcome is not None and welcome.address == incoming.address
    if not welcomed and await is_waiting(tx, incoming.key):
        receipt = say(incoming.language, "letter.receipt")
        await notify(tx, incoming, f"receipt:{incoming.key}", receipt)


async def tell_refusal(tx: Transaction, incoming: Incoming, why: str) -> None:
    """One notice a minute at most, or a flood of messages would become a flood of ours."""
    await notify(tx, incoming, f"refused:{incoming.sender_id}:{tx.now // 60}", why)


def stored_notice(settings: Settings, incoming: Incoming) -> str:
    notice = say(incoming.language, "letter.stored", name=settings.council.name)
    return f"{notice} {say(incoming.language, 'letter.open')}" if incoming.open else notice


async def revise(tx: Transaction, settings: Settings, incoming: Incoming) -> TurnedAway | None:
    """Gives the waiting letter with this key its edited text. Any other is left as it is."""
    row = await tx.row(
        "SELECT id, key, body FROM letters JOIN letter_bodies ON letter = id"
        " WHERE key = ? AND state = 'waiting'",
        incoming.key,
    )
    if row is None or row["body"] == incoming.body:
        return None
    blocked, language = await is_blocked(tx, incoming.sender_id), incoming.language
    if why := say(language, "letter.edit_blocked") if blocked else _unfit(settings, incoming):
        why = say(language, "letter.edit_refused", why=why)
        await notify(tx, incoming, f"edit:{row['id']}:{len(incoming.body)}", why)
        return TurnedAway(why)
    if not incoming.body.strip():
        await delete(tx, row["key"])
    else:
        await tx.run("UPDATE letter_bodies SET body = ? WHERE letter = ?", incoming.body, row["id"])
        await files.put(tx, row["id"], incoming.files)
        await tx.run(
            "UPDATE letters SET characters = ?, seen = 0 WHERE id = ?",
            len(incoming.body),
            row["id"],
        )
        await note(tx, row["id"], "edited")
    return None


async def delete(tx: Transaction, key: str) -> None:
    """Erases the text of a deleted message in any state, and withdraws it if it waits."""
    for letter, state in await tx.rows(
        # A message that was edited while she answered it is several letters.
        "SELECT id, state FROM letters WHERE (key = ?1 OR key BETWEEN ?1 || '#' AND ?1 || '$')"
        " AND id NOT IN (SELECT letter FROM deleted_letters)",
        key,
    ):
        await note(tx, letter, "withdrawn" if state == "waiting" else "erased")
        await deletion.erase_letter(tx, letter)


async def withdraw_all(tx: Transaction, sender_id: str, reason: str = "") -> int:
    """Withdraws a sender's waiting letters and says how many. The caller records it as force."""
    rows = await tx.rows(
        "SELECT id, at, body FROM letters LEFT JOIN letter_bodies ON letter = id"
        " WHERE sender_id = ? AND state = 'waiting'",
        sender_id,
    )
    await by_operators.note(tx, sender_id, [(iso(at), body or "") for _, at, body in rows], reason)
    for row in rows:
        await tx.run("UPDATE letters SET state = 'withdrawn' WHERE id = ?", row["id"])
        await tx.run("DELETE FROM letter_bodies WHERE letter = ?", row["id"])
        await note(tx, row["id"], "withdrawn")
    return len(rows)


async def is_blocked(tx: Transaction, sender_id: str) -> bool:
    return bool(await tx.value("SELECT blocked FROM senders WHERE id = ?", sender_id))


async def note(tx: Transaction, letter: int, event: str, turn: int | None = None) -> None:
    facts = {"letter": letter, "event": event}
    await record.append(tx, record.Kind.LETTER, record.HOUSE, facts, turn=turn)


async def _objection(tx: Transaction, settings: Settings, incoming: Incoming) -> str | None:
    sender, limits, language = incoming.sender_id, settings.mail, incoming.language
    if await is_blocked(tx, sender):
        return say(language, "letter.blocked")
    if why := _unfit(settings, incoming):
        return say(language, "letter.unfit", why=why)
    if not incoming.body.strip():
        return say(language, "letter.empty")
    waiting = await tx.value(
        "SELECT count(*) FROM letters WHERE sender_id = ? AND state = 'waiting'", sender
    )
    if waiting >= limits.max_waiting:
        return say(language, "letter.too_many", count=waiting)
    # Two bots would otherwise answer each other for ever.
    if incoming.from_bot and limits.bot_letters_per_day <= await tx.value(
        "SELECT count(*) FROM letters WHERE sender_id = ? AND at > ?", sender, tx.now - DAY
    ):
        return say(language, "letter.bot_limit", count=limits.bot_letters_per_day)
    return None


def _unfit(settings: Settings, incoming: Incoming) -> str | None:
    limit = settings.mail.max_characters
    if incoming.oversized or len(incoming.body) > limit:
        return say(incoming.language, "letter.too_long", count=limit)
    return incoming.objection


def _welcome(incoming: Incoming) -> str:
    """The key of a notice that comes once, and once more for each place whose letters are open."""
    key = f"welcome:{incoming.sender_id}"
    return f"{key}:{incoming.place}" if incoming.open else key


async def notify(tx: Transaction, incoming: Incoming, key: str, text: str) -> None:
    """Only a person's message gets a notice: a command has an answer of its own."""
    address = incoming.address
    if address is not None and address.message is not None and not incoming.from_bot:
        await outbox.queue(tx, key, "notice", record.HOUSE, address, text)
