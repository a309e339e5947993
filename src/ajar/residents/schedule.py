"""The wakes that are booked for a resident between those of her clock."""

from typing import Literal

from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.settings import Settings
from ajar.residents.memory import Kept
from ajar.residents.wakes import DAY, Wake, midnight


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


async def book_own(tx: Transaction, settings: Settings, wake: Wake, due: float, note: str) -> None:
    if not await extras_left(tx, settings, wake.resident, due):
        raise AjarError("You have no extra wakes left on that day.")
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
    sql = "INSERT INTO extra_wakes (resident, due, cause, hops) VALUES (?, ?, ?, ?)"
    await tx.run(sql, resident, tx.now, cause, hops)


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


async def reminders(tx: Transaction, resident: str) -> list[Kept]:
    """Her notes that are due. One whose wake failed comes again at the next."""
    rows = await tx.rows(
        "SELECT extra_wakes.id, due, wakes.resident, note, heard_member"
        " FROM extra_wakes INDEXED BY extra_wakes_unseen JOIN wakes ON wakes.id = wake"
        " WHERE extra_wakes.resident = ? AND due <= ? AND note IS NOT NULL AND NOT seen"
        " ORDER BY due",
        resident,
        tx.now,
    )
    return [Kept(*row) for row in rows]


async def seen(tx: Transaction, reminder: int) -> None:
    await tx.run("UPDATE extra_wakes SET seen = 1 WHERE id = ?", reminder)
