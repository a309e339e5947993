"""The table of wakes, and of the tool steps taken in them."""

import json
from dataclasses import dataclass
from typing import Literal

from ajar.house.audit.calls import Occasion
from ajar.house.audit.record import canonical
from ajar.house.database import Transaction

DAY = 24 * 3600

Cause = Literal["clock", "extra", "operator"]
Destination = Literal["room", "journal", "consult"]
Ending = Literal["spoke", "refused", "silent", "unparsed", "ceiling", "fault", "interrupted"]
Shown = tuple[Literal["plaza", "wire", "reminder", "consult", "result"], int]

_COLUMNS = "id, at, resident, cause, hops, destination, cycle, room_mark"


@dataclass(frozen=True)
class Wake:
    id: int
    at: float
    resident: str
    cause: Cause
    hops: int
    destination: Destination
    """Where her final text goes. She is told as the wake begins, so it is fixed then."""
    cycle: int
    room_mark: int

    @property
    def occasion(self) -> Occasion:
        return Occasion("wake", self.id)


@dataclass(frozen=True)
class ToolStep:
    tool: str | None
    failed: bool


def midnight(at: float) -> float:
    """The start of the UTC day, which is the day of every ceiling."""
    return at - at % DAY


async def begin(tx: Transaction, *fields: object) -> Wake:
    """`fields` are those of a `Wake` after its id and time."""
    (row,) = await tx.rows(
        f"INSERT INTO wakes ({_COLUMNS}) VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING {_COLUMNS}",
        tx.now,
        *fields,
    )
    return Wake(*row)


async def before(tx: Transaction, wake: Wake) -> Wake | None:
    """Her last wake in which her model gave an answer that could be read."""
    row = await tx.row(
        f"SELECT {_COLUMNS} FROM wakes INDEXED BY wakes_by_resident WHERE resident = ? AND id < ?"
        " AND ending NOT IN ('fault', 'interrupted', 'unparsed') ORDER BY id DESC LIMIT 1",
        wake.resident,
        wake.id,
    )
    return None if row is None else Wake(*row)


async def unended(tx: Transaction, resident: str) -> list[Wake]:
    rows = await tx.rows(
        f"SELECT {_COLUMNS} FROM wakes INDEXED BY wakes_unended"
        " WHERE resident = ? AND ending IS NULL",
        resident,
    )
    return [Wake(*row) for row in rows]


async def show(tx: Transaction, wake: Wake, shown: list[Shown]) -> None:
    await tx.run("UPDATE wakes SET shown = ? WHERE id = ?", canonical(shown), wake.id)


async def shown(tx: Transaction, wake: Wake) -> list[Shown]:
    stored = await tx.value("SELECT shown FROM wakes WHERE id = ?", wake.id)
    return [(kind, id_) for kind, id_ in json.loads(stored)]


async def heard_member(tx: Transaction, wake: Wake) -> bool:
    return bool(await tx.value("SELECT heard_member FROM wakes WHERE id = ?", wake.id))


async def begin_step(tx: Transaction, wake: Wake, tool: str | None) -> int:
    """It counts as failed until it is ended, so that one cut short by a kill stays so."""
    sql = "INSERT INTO tool_steps VALUES (NULL, ?, ?, TRUE) RETURNING id"
    return int(await tx.value(sql, wake.id, tool))


async def end_step(tx: Transaction, step: int, *, failed: bool) -> None:
    await tx.run("UPDATE tool_steps SET failed = ? WHERE id = ?", failed, step)


async def steps(tx: Transaction, wake: Wake) -> list[ToolStep]:
    rows = await tx.rows("SELECT tool, failed FROM tool_steps WHERE wake = ? ORDER BY id", wake.id)
    return [ToolStep(tool, bool(failed)) for tool, failed in rows]


async def steps_left(tx: Transaction, resident: str, daily: int) -> int:
    taken: int = await tx.value(
        "SELECT count(*) FROM wakes JOIN tool_steps ON wake = wakes.id"
        " WHERE resident = ? AND at >= ?",
        resident,
        midnight(tx.now),
    )
    return max(daily - taken, 0)


async def unfollowed_today(tx: Transaction, resident: str, room_mark: int) -> int:
    """Her posts since midnight after which no member has spoken."""
    sql = "SELECT count(*) FROM wakes WHERE resident = ? AND at >= ? AND posted_mark = ?"
    return int(await tx.value(sql, resident, midnight(tx.now), room_mark))


async def end(
    tx: Transaction, wake: Wake, ending: Ending, text: str | None, posted_mark: int | None
) -> None:
    sql = "UPDATE wakes SET ending = ?, text = ?, posted_mark = ? WHERE id = ?"
    await tx.run(sql, ending, text, posted_mark, wake.id)
