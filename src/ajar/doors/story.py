"""Her seeds, answers and diary pages, and the residents' posts, for an operator to read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ajar.house.clock import spoken
from ajar.house.database import Transaction
from ajar.house.settings import Settings

NOTHING = "Nothing was said in that time."

_LEADS = {
    "seed": "Seed",
    "first_seed": "The first seed",
    "offered_seed": "Seed, offered to her and taken",
    "forced_seed": "Seed, forced by an operator",
}
# A seed has no time of its own. It stands before the cycle that took it up, or after the last.
_SEEDS = """
    WITH taken AS (SELECT seed, min(id) AS cycle, at FROM cycles GROUP BY seed)
    SELECT * FROM (
        SELECT coalesce(taken.at, max(texts.at, coalesce(last.at, 0))) AS at,
            coalesce(cycle, last.id + 1, 0), seeds.path, texts.text
        FROM seeds JOIN texts ON texts.id = seeds.text LEFT JOIN taken ON seed = seeds.id
        LEFT JOIN (SELECT max(id) AS id, at FROM cycles) last ORDER BY seeds.id
    ) WHERE at >= ?
"""
_ANSWERS = (
    "SELECT cycles.at, cycles.id, text FROM cycles JOIN texts ON texts.id = answer"
    " WHERE cycles.at >= ?"
)
_PAGES = "SELECT diary.at, cycle, text FROM diary JOIN texts ON id = page WHERE diary.at >= ?"
_POSTS = (
    "SELECT at, cycle, resident, text FROM wakes WHERE at >= ? AND destination != 'consult'"
    " AND id NOT IN (SELECT wake FROM room_readings WHERE private)"
)


@dataclass(frozen=True)
class Told:
    at: float
    cycle: int
    kind: Literal["seed", "cycle", "diary", "wake"]
    heading: str
    text: str


async def since(tx: Transaction, settings: Settings, start: float) -> list[Told]:
    """Oldest first. It holds no letter, and nothing that was said to one member alone."""
    name = settings.council.name
    told = [
        Told(at, cycle, "seed", _LEADS[path], text)
        for at, cycle, path, text in await tx.rows(_SEEDS, start)
    ]
    told += [
        Told(at, cycle, "cycle", f"{name}'s answer in cycle {cycle}", text)
        for at, cycle, text in await tx.rows(_ANSWERS, start)
    ]
    told += [
        Told(at, cycle, "diary", f"{name}'s diary", text)
        for at, cycle, text in await tx.rows(_PAGES, start)
    ]
    told += [
        Told(at, cycle, "wake", settings.name_of(resident), text)
        for at, cycle, resident, text in await tx.rows(_POSTS, start)
    ]
    return sorted((one for one in told if one.text), key=lambda one: (one.at, one.cycle))


def as_text(told: Iterable[Told]) -> str:
    """Indented, so that no text can pass for a heading."""
    entries = (f"{spoken(one.at)}  {one.heading}\n{one.text}".splitlines() for one in told)
    return "\n\n".join("\n  ".join(lines) for lines in entries) or NOTHING
