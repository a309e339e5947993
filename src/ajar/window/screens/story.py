"""Her story, a day at a time: cycles, diary pages and wakes, with the turns between them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from ajar.council.diary import pages
from ajar.council.turn.moves import DELIVERING, Move
from ajar.house.audit import calls
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.purposes import Purpose
from ajar.house.clock import ZONE
from ajar.house.database import Transaction
from ajar.house.errors import AjarError, UsageError
from ajar.house.prompts.text_store import ERASED
from ajar.house.prompts.write_paths import WritePath
from ajar.window import sealed
from ajar.window.rendering import local
from ajar.window.visit import Values, Visit

TURNS_AT_ONCE, PAGES_AT_ONCE = 40, 28
_SEED = "(SELECT texts.text FROM seeds JOIN texts ON texts.id = seeds.text WHERE seeds.id = seed)"
# Each with the most that one page takes, which is more than a day has at the default rhythm.
_EVENTS = {
    "SELECT 'turn' AS kind, id, at, (SELECT move FROM dial WHERE turn = id - 1) AS asked"
    " FROM turns WHERE": 3000,
    "SELECT 'cycle' AS kind, id, at, outcome, (SELECT text FROM texts WHERE id = answer) AS text,"
    f" {_SEED} AS seed, (SELECT path FROM seeds WHERE id = seed) AS path FROM cycles WHERE": 150,
    "SELECT 'diary' AS kind, cycle AS id, at, (SELECT text FROM texts WHERE id = page) AS text"
    " FROM diary WHERE page NOT NULL AND": 150,
    "SELECT 'wake' AS kind, id, at, resident, ending, text, posted_mark,"
    " (SELECT group_concat(DISTINCT tool) FROM tool_steps WHERE wake = wakes.id) AS tools,"
    " id IN (SELECT wake FROM room_readings WHERE private) AS private, journal FROM wakes"
    " LEFT JOIN (SELECT wake, group_concat(text, char(10)) AS journal FROM journal WHERE wake IN"
    " (SELECT id FROM wakes WHERE at >= ?1 AND at < ?2) GROUP BY wake) ON wake = id WHERE": 150,
}


async def story(visit: Visit) -> Values:
    tx = visit.tx
    first = local(await tx.value("SELECT at FROM turns ORDER BY id LIMIT 1") or tx.now).date()
    newest = "SELECT at FROM turns ORDER BY id DESC LIMIT 1"
    last = local(await tx.value(newest) or tx.now).date()
    day = _day_in(visit.text("day")) or last
    start, end = max(_midnight(day), visit.number("from")), _midnight(day + timedelta(1))
    events: list[dict[str, Any]] = []
    cut = end
    for query, most in _EVENTS.items():
        rows = await tx.rows(f"{query} at >= ?1 AND at < ?2 ORDER BY 2 LIMIT ?3", start, end, most)
        cut = min(cut, int(rows[-1]["at"]) + 1) if len(rows) == most else cut
        events += map(dict, rows)
    week = [min(day + timedelta(3), max(day, last)) - timedelta(n) for n in range(6, -1, -1)]
    began = await tx.rows(
        "SELECT at FROM cycles WHERE at >= ? AND at < ? AND answer NOT NULL",
        *(_midnight(week[0]), _midnight(week[-1] + timedelta(1))),
    )
    counts = Counter(local(at).date() for (at,) in began)
    return {
        "day": day,
        "week": {one: counts[one] for one in week if one >= min(first, day)},
        "before": day - timedelta(1) if day > first else None,
        "after": day + timedelta(1) if day < last else None,
        "events": list(_told(sorted((e for e in events if e["at"] < cut), key=itemgetter("at")))),
        "rest": cut if cut < end else None,
    }


def _told(events: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A run of turns becomes one event, which counts what she opened in them."""
    for kind, run in groupby(events, itemgetter("kind")):
        if kind != "turn":
            yield from run
            continue
        turns = list(run)
        moves = [Move.parse(turn["asked"]) for turn in turns if turn["asked"]]
        opened = Counter(move.channel for move in moves if move.verb in DELIVERING)
        yield turns[0] | {"count": len(turns), "last": turns[-1]["id"], "opened": opened}


async def council(visit: Visit) -> Values:
    cycle = visit.number("cycle")
    if not (made := await calls.during(visit.tx, Occasion("cycle", cycle))):
        raise AjarError(f"No seat has spoken in a cycle {cycle}.")
    seed = await visit.tx.value(f"SELECT {_SEED} FROM cycles WHERE id = ?", cycle)
    return {"cycle": cycle, "seed": seed or ERASED, "seats": speeches(made)}


async def turns(visit: Visit) -> Values:
    first, last = visit.number("first"), visit.number("last")
    until = min(last, first + TURNS_AT_ONCE - 1)
    found = await turns_between(visit.tx, first, until)
    for turn in found:
        turn["opened"] = await _opened_in(visit.tx, turn["id"])
    return {"turns": found, "first": first, "until": until, "last": last}


async def diary(visit: Visit) -> Values:
    before = visit.number("before", 2**62)
    found = [page for page in await pages.latest(visit.tx) if page.cycle < before]
    return {"pages": found[:PAGES_AT_ONCE], "more": len(found) > PAGES_AT_ONCE}


def speeches(made: Sequence[Call]) -> dict[str, Call]:
    """Each seat's first call in a cycle. The executive's later ones ask for a seed and a page."""
    return {call.seat: call for call in reversed(made)}


async def turns_between(tx: Transaction, first: int, last: int) -> list[dict[str, Any]]:
    rows = await tx.rows(
        "SELECT turns.id, turns.at, outcome, move, remark, texts.text AS thought FROM turns"
        " LEFT JOIN dial ON turn = turns.id LEFT JOIN texts ON texts.id = thought"
        " WHERE turns.id BETWEEN ? AND ? ORDER BY turns.id",
        first,
        last,
    )
    return [dict(row) for row in rows]


async def _opened_in(tx: Transaction, turn: int) -> list[str]:
    for call in await calls.during(tx, Occasion("turn", turn)):
        if call.purpose is Purpose.THOUGHT:
            _, prompt = await sealed.covered(tx, call, await calls.prompt_of(tx, call.id))
            return [b.text for m in prompt for b in m.blocks if b.path == WritePath.OPENED.label]
    return []


def _day_in(given: str) -> date | None:
    try:
        day = date.fromisoformat(given) if given else None
    except ValueError:
        raise UsageError("Give a day such as 2026-01-31.") from None
    return day and min(max(day, date(1971, 1, 1)), date(2999, 1, 1))


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=ZONE.get()).timestamp()
