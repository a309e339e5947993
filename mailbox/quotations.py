"""Another member's message that comes with a letter which replies to it. It stays its author's."""

from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.privacy import forgetting
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import deletion

CHARACTERS = 1000


@dataclass(frozen=True)
class Quotation:
    key: str
    sender_id: str
    sender: str
    """Kept only so that they can be forgotten by name. No prompt holds it."""
    text: str


async def keep(tx: Transaction, letter: int, quoted: Quotation) -> None:
    key, author = quoted.key, quoted.sender_id
    await tx.run("INSERT INTO quotations VALUES (?, ?, ?, ?)", letter, key, author, quoted.text)
    await tx.run("INSERT OR IGNORE INTO members VALUES (?, ?)", author, quoted.sender)


async def in_letter(tx: Transaction, letter: int) -> str | None:
    """Empty if its author has taken it back or is blocked. None if the letter quotes nothing."""
    text: str | None = await tx.value(
        "SELECT iif(blocked OR text IS NULL, '', text) FROM quotations"
        " LEFT JOIN senders ON senders.id = sender_id WHERE letter = ?",
        letter,
    )
    return text


async def is_stored(tx: Transaction, key: str) -> bool:
    return bool(await tx.row("SELECT 1 FROM quotations WHERE key = ? AND text NOT NULL", key))


async def revise(tx: Transaction, key: str, text: str) -> None:
    await tx.run("UPDATE quotations SET text = ? WHERE key = ? AND text NOT NULL", text, key)


async def delete(tx: Transaction, key: str) -> None:
    """No prompt gets it from now on. The rest is `take`, once no turn can be reading it."""
    if await tx.rows("UPDATE quotations SET text = NULL WHERE key = ? RETURNING 1", key):
        await forgetting.ask(tx, f"quoted {key}", paced=True)


async def subjects(tx: Transaction) -> set[str]:
    """The requests that `delete` could make, which a restore may have to make again."""
    return {f"quoted {key}" for (key,) in await tx.rows("SELECT key FROM quotations")}


async def take(tx: Transaction, subject: str) -> None:
    """Erases one message, or all of one author's, from the prompts and from her replies."""
    for (letter,) in await tx.rows(
        "DELETE FROM quotations WHERE ? IN (sender_id, 'quoted ' || key) RETURNING letter", subject
    ):
        shown = await tx.rows(
            "SELECT id, text FROM texts WHERE letter = ? AND path = ? AND text NOT NULL",
            letter,
            WritePath.QUOTED_MESSAGE.label,
        )
        if shown:
            await deletion.erase_shown(tx, letter, dict(map(tuple, shown)))
