"""When a resident wakes: on her clock, and at the extra wakes that are booked for her."""

import math
from dataclasses import dataclass
from typing import Literal

from ajar.house.database import Transaction
from ajar.house.settings import Settings
from ajar.residents.wakes import DAY, Wake, midnight


@dataclass(frozen=True)
class Reminder:
    id: int
    note: str
    from_member: bool


def next_slot(due: float, now: float, interval: float) -> float:
    """The first time after `now` on the grid through `due`, whichever way the clock has jumped."""
    return due + (math.floor((now - due) / interval) + 1) * interval


async def skip_to_next(tx: Transaction, resident: str, interval: float) -> None:
    """Sets her next regular wake, leaving out any that were missed."""
    due = await regular(tx, resident) or tx.now
    # Rounding can put the slot that has just been served a hair after now.
    due = next_slot(due, tx.now + interval * 1e-3, interval)
    await tx.run("INSERT OR REPLACE INTO regular_wakes VALUES (?, ?)", resident, due)


async def regular(tx: Transaction, resident: str) -> float | None:
    due: float | None = await tx.value("SELECT due FROM regular_wakes WHERE resident = ?", resident)
    return due


async def next_extra(tx: Transaction, resident: str) -> float | None:
    due: float | None = await tx.value(
        "SELECT min(due) FROM extra_wakes WHERE resident = ? AND NOT rung", resident
    )
    return due


async def extras_left(tx: Transaction, settings: Settings, resident: str, on: float) -> int:
    """How many more can be booked for the day that holds the time `on`."""
    booked = await tx.value(
        "SELECT count(*) FROM extra_wakes WHERE resident = ?1 AND due >= ?2 AND due < ?2 + ?3"
        " AND cause != 'consult'",
        resident,
        midnight(on),
        DAY,
    )
    return max(settings.residents[resident].daily_extra_wakes - int(booked), 0)


async def book_own(tx: Transaction, wake: Wake, due: float, note: str) -> None:
    # It keeps her wake's hops, or a timer would be a way round the limit on them.
    await tx.run(
        "INSERT INTO extra_wakes (resident, due, cause, hops, wake, note)"
        " VALUES (?, ?, 'own', ?, ?, ?)",
        wake.resident,
        due,
        wake.hops,
        wake.id,
        note,
    )


async def book_now(
    tx: Transaction, resident: str, cause: Literal["plaza", "consult"], hops: int = 0
) -> None:
    """Several messages on the plaza share one wake, and each consult has its own."""
    if cause == "plaza" and await tx.row(
        "SELECT 1 FROM extra_wakes WHERE resident = ? AND NOT rung AND cause = 'plaza'", resident
    ):
        return
    await tx.run(
        "INSERT INTO extra_wakes (resident, due, cause, hops) VALUES (?, ?, ?, ?)",
        resident,
        tx.now,
        cause,
        hops,
    )


async def ring_for_consult(tx: Transaction, resident: str) -> bool:
    """Counts one consult's wake as served. False if each has had its wake, and it failed."""
    return bool(
        await tx.row(
            "UPDATE extra_wakes SET rung = 1 WHERE id = (SELECT min(id) FROM extra_wakes"
            " INDEXED BY extra_wakes_unrung WHERE resident = ? AND NOT rung AND cause = 'consult')"
            " RETURNING 1",
            resident,
        )
    )


async def ring(tx: Transaction, resident: str) -> int:
    """Counts all else that is due as served by the wake that now begins, and gives its hops."""
    rows = await tx.rows(
        "UPDATE extra_wakes INDEXED BY extra_wakes_unrung SET rung = 1"
        " WHERE resident = ? AND NOT rung AND due <= ? AND cause != 'consult' RETURNING hops",
        resident,
        tx.now,
    )
    return max((row["hops"] for row in rows), default=0)


async def reminders(tx: Transaction, resident: str) -> list[Reminder]:
    """Her notes that are due. One whose wake failed comes again at the next."""
    rows = await tx.rows(
        "SELECT extra_wakes.id, note, heard_member FROM extra_wakes INDEXED BY extra_wakes_unseen"
        " JOIN wakes ON wakes.id = wake WHERE extra_wakes.resident = ? AND due <= ?"
        " AND note IS NOT NULL AND NOT seen ORDER BY due",
        resident,
        tx.now,
    )
    return [Reminder(id_, note, bool(heard)) for id_, note, heard in rows]


async def seen(tx: Transaction, reminder: int) -> None:
    await tx.run("UPDATE extra_wakes SET seen = 1 WHERE id = ?", reminder)
