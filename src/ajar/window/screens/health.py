"""Health: how long things take, what her silences meant, spend, the mains, and `doctor`."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from ajar.house.audit import alarms, spend
from ajar.house.database import Transaction
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.pages.timeline import VERDICTS, Periods
from ajar.senses import kept
from ajar.senses.powerline.channel import Taken
from ajar.window.visit import Values, Visit

DAYS = (1, 7, 30)
_PERIOD = "CAST((at - ?1) / ?2 AS INTEGER)"
_DURATIONS = (
    "SELECT min(at) AS at, max(at + centiseconds / 100.0) - min(at) AS value FROM packed_calls"
    " WHERE number BETWEEN ?3 AND ?4 AND errand IN (SELECT id FROM packed_errands"
    " WHERE during = '{}') GROUP BY number"
).format
_WAITS = (
    "SELECT turns.at, turns.at - letters.at AS value FROM letters"
    " CROSS JOIN turns ON turns.id = read_turn WHERE read_turn BETWEEN ?3 AND ?4"
)


@dataclass(frozen=True)
class Series:
    """Seconds, by period. One without any is left out."""

    means: dict[int, float]
    peaks: dict[int, float]
    count: int
    mean: float


async def health(visit: Visit) -> Values:
    """The span ends at her last turn, so that a house that has stopped still has its plots."""
    tx, days = visit.tx, visit.number("days", 7)
    if days not in DAYS:
        raise UsageError("The span is 1, 7 or 30 days.")
    values: Values = {"days": days, "spans": DAYS, "alarms": await alarms.sounding(tx)}
    end = await tx.value("SELECT at FROM turns ORDER BY id DESC LIMIT 1") or tx.now
    span = "SELECT min(id), max(id), min(at) FROM {} WHERE at BETWEEN ? AND ?".format
    ((*turns, start),) = await tx.rows(span("turns"), end - days * 86_400, end)
    ((*cycles, _),) = await tx.rows(span("cycles"), end - days * 86_400, end)
    periods = Periods.covering(int(start or end), int(end))
    return values | {
        "periods": periods,
        "turns": await _series(tx, periods, _DURATIONS("turn"), turns),
        "cycles": await _series(tx, periods, _DURATIONS("cycle"), cycles),
        "waits": await _series(tx, periods, _WAITS, turns),
        "verdicts": await _verdicts(tx, periods, turns),
        "spent": await _spent(tx, end, max(days, 7)),
        "mains": await _mains(tx),
    }


async def checks(home: Home) -> list[dict[str, object]]:
    """`doctor` has a process of its own, since it loads a model and reads the whole database."""
    command = [sys.executable, "-P", "-m", "ajar", f"--home={home.folder}", "doctor", "--json"]
    done = await asyncio.to_thread(
        subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if not done.stdout:
        raise UsageError(f"The checks could not run. {done.stderr}")
    return list(json.loads(done.stdout))


async def _series(tx: Transaction, periods: Periods, source: str, ids: Sequence[int]) -> Series:
    rows = await tx.rows(
        f"SELECT {_PERIOD}, avg(value), max(value), count(*) FROM ({source})"
        " WHERE value >= 0 GROUP BY 1",
        *(periods.start, periods.seconds, *ids),
    )
    rows = [row for row in rows if 0 <= row[0] < periods.count]
    count = sum(row[3] for row in rows)
    mean = sum(row[1] * row[3] for row in rows) / (count or 1)
    return Series({r[0]: r[1] for r in rows}, {r[0]: r[2] for r in rows}, count, mean)


async def _verdicts(tx: Transaction, periods: Periods, ids: Sequence[int]) -> dict[str, list[int]]:
    """Entries share a few patterns of facts, so each pattern is parsed once for a period."""
    counts = {verdict: [0] * periods.count for verdict in VERDICTS}
    for period, facts, count in await tx.rows(
        "SELECT period, (SELECT facts FROM record WHERE seq = one), n FROM ("
        f" SELECT (SELECT {_PERIOD} FROM turns WHERE id = turn) AS period, seq AS one, count(*) n"
        " FROM packed_record WHERE turn BETWEEN ?3 AND ?4 AND +kind = 'second_look'"
        " GROUP BY period, facts)",
        *(periods.start, periods.seconds, *ids),
    ):
        if 0 <= period < periods.count:
            counts[json.loads(facts)["verdict"]][period] += count
    return counts


async def _spent(tx: Transaction, end: float, days: int) -> dict[date, float]:
    """By UTC day, as the ceilings count it."""
    shown = [spend.day_of(end - n * 86_400) for n in reversed(range(days))]
    rows = await tx.rows("SELECT day, sum(dollars) FROM spend WHERE day >= ? GROUP BY 1", shown[0])
    dollars = {row[0]: row[1] for row in rows}
    return {date.fromisoformat(day): dollars.get(day, 0) for day in shown}


async def _mains(tx: Transaction) -> list[Taken]:
    """Oldest first, of those with a hum."""
    sources = await kept.standings(tx, "powerline")
    bodies = [body for source in sources for body in await kept.readings(tx, source)]
    return [taken for taken in map(Taken.model_validate_json, bodies[::-1]) if taken.reading.hum]
