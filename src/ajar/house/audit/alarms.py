"""Things that an operator must know, raised once for each cause until it clears."""

import logging
from dataclasses import dataclass

from ajar.house.audit import record
from ajar.house.database import Transaction

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alarm:
    id: int
    cause: str
    message: str
    at: float


async def sound(tx: Transaction, cause: str, message: str) -> None:
    """`cause` is a short, stable key such as `model:default`; `message` says what to do."""
    if await tx.row("SELECT 1 FROM alarms WHERE cause = ? AND cleared_at IS NULL", cause):
        return
    await tx.run("INSERT INTO alarms (cause, message, at) VALUES (?, ?, ?)", cause, message, tx.now)
    await record.append(
        tx, record.Kind.ALARM, record.HOUSE, {"cause": cause}, body={"message": message}
    )
    log.warning("%s", message)


async def clear(tx: Transaction, cause: str) -> None:
    await tx.run(
        "UPDATE alarms SET cleared_at = ? WHERE cause = ? AND cleared_at IS NULL", tx.now, cause
    )


async def sounding(tx: Transaction) -> list[Alarm]:
    rows = await tx.rows("SELECT id, cause, message, at FROM alarms WHERE cleared_at IS NULL")
    return sorted((Alarm(*row) for row in rows), key=lambda alarm: alarm.id)


async def take_untold(tx: Transaction) -> list[Alarm]:
    """Alarms that operators have not been sent. Queue them in the same transaction."""
    rows = await tx.rows(
        "UPDATE alarms SET told = 1 WHERE told = 0 RETURNING id, cause, message, at"
    )
    return [Alarm(*row) for row in rows]
