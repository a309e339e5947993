"""The adapters that have been baked: their rows, their files, and why a bake gave none."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ajar.house.audit import alarms, record
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.learner.card import Card

LEARNER = "learner"
ALARM = "bake"

Event = Literal["put off", "failed"]


@dataclass(frozen=True)
class Baked:
    id: int
    at: float
    sha256: str
    base_sha256: str
    newest_call: int
    card: Card

    def flaw(self, home: Home, base_sha256: str | None) -> str | None:
        """Why it cannot be seated on that base, if it cannot. It blocks while it reads the file."""
        if base_sha256 != self.base_sha256:
            return f"adapter {self.id} was made for another model"
        try:
            whole = digest_of(file_of(home, self.sha256)) == self.sha256
        except OSError as error:
            return f"the file of adapter {self.id} cannot be read ({error.strerror})"
        return None if whole else f"the file of adapter {self.id} is corrupt"


def file_of(home: Home, sha256: str) -> Path:
    return home.folder / "adapters" / f"{sha256[:12]}.gguf"


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


async def add(tx: Transaction, sha256: str, base_sha256: str, call: int, card: Card) -> Baked:
    number = await tx.value(
        "INSERT INTO adapters (at, sha256, base_sha256, newest_call, card) VALUES (?, ?, ?, ?, ?)"
        " RETURNING id",
        tx.now,
        sha256,
        base_sha256,
        call,
        card.model_dump_json(),
    )
    facts = {
        "event": "baked",
        "adapter": number,
        "sha256": sha256,
        "base_sha256": base_sha256,
        "rows": card.trained_rows,
        "loss": [card.before.loss, card.after.loss],
        "repetition": [card.before.repetition, card.after.repetition],
    }
    await record.append(tx, record.Kind.ADAPTER, LEARNER, facts)
    await tx.run("DELETE FROM bake_setback")
    await alarms.clear(tx, ALARM)
    return Baked(number, tx.now, sha256, base_sha256, call, card)


async def numbered(tx: Transaction, number: int) -> Baked:
    ((at, sha256, base_sha256, call, card),) = await tx.rows(
        "SELECT at, sha256, base_sha256, newest_call, card FROM adapters WHERE id = ?", number
    )
    return Baked(number, at, sha256, base_sha256, call, Card.model_validate_json(card))


async def newest(tx: Transaction) -> Baked | None:
    number = await tx.value("SELECT max(id) FROM adapters")
    return await numbered(tx, number) if number else None


async def superseded(tx: Transaction) -> list[str]:
    """The digests of those that she can no longer choose.

    The one before the newest is spared, since a turn in progress may have shown it to her.
    """
    rows = await tx.rows(
        "SELECT sha256 FROM adapters EXCEPT SELECT sha256 FROM adapters"
        " WHERE id >= (SELECT max(id) - 1 FROM adapters)"
        " OR id = (SELECT adapter FROM adapter_choices ORDER BY turn DESC LIMIT 1)"
    )
    return [row["sha256"] for row in rows]


async def set_back(tx: Transaction, event: Event, cause: str) -> None:
    """A bake that is put off again and again is on the record once."""
    if event == "failed" or await tx.value("SELECT event FROM bake_setback") != event:
        await record.append(
            tx, record.Kind.ADAPTER, LEARNER, {"event": event}, body={"cause": cause}
        )
    await tx.run("INSERT OR REPLACE INTO bake_setback VALUES (1, ?, ?)", event, cause)


async def setback(tx: Transaction) -> str | None:
    """As she is told it. A failure's cause may quote a library, and is the operator's business."""
    row = await tx.row("SELECT event, cause FROM bake_setback")
    if row is None:
        return None
    told = f"was put off: {row['cause']}" if row["event"] == "put off" else "failed"
    return f"The last bake {told}."
