"""Counts what the house's promises can be tested against. Each check reads what really ran."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ajar.council import seed
from ajar.council.oversight import force
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.moves import DELIVERING, MAILBOX
from ajar.house.audit import alarms, calls, record, speech
from ajar.house.audit.record import Kind
from ajar.house.database import Transaction
from ajar.pages.facts import LOOKS, TURNS, entries_of, fact, fact_of_turn

FAILING_RUN = 3


@dataclass(frozen=True)
class Checked:
    cases: int = 0
    failed: int = 0


@dataclass(frozen=True)
class Evidence:
    turns: int = 0
    first_turn_at: int | None = None
    last_turn_at: int | None = None
    deliveries: Checked = Checked()
    """Turns in which a channel's contents were put before her; failed if she had not asked."""
    readings: Checked = Checked()
    """Turns, cycles and wakes with a letter in a prompt; failed if she had not asked for it."""
    silences: Checked = Checked()
    """Turns with no move; failed if one got no second look."""
    seeds: Checked = Checked()
    """Failed if neither she nor a recorded force put it there."""
    stopped_turns: int = 0
    """Cut short by an orderly stop, which is no failure."""
    broken_turns: int = 0
    last_broken_at: int | None = None
    failing_now: bool = False
    """Each of her last few turns was broken."""
    broken_doors: int = 0
    alarms: int = 0
    forces: int = 0
    paused: bool = False
    unconsulted: int = 0
    """Changes to a model, a prompt or a wake that were made without asking."""


async def gather(tx: Transaction, doors: Mapping[str, str]) -> Evidence:
    (turns,) = await tx.rows(f"SELECT count(*), min(at), max(at) FROM {TURNS}")
    stopped = f"SELECT turn FROM {entries_of(Kind.STOP)} WHERE turn IS NOT NULL"
    broken = f"FROM {LOOKS} WHERE {fact('verdict')} = 'broken' AND turn NOT IN ({stopped})"
    (breaks,) = await tx.rows(f"SELECT count(DISTINCT turn), max(at) {broken}")
    lately = await tx.rows(
        f"SELECT turn IN (SELECT turn {broken}) FROM {TURNS} ORDER BY seq DESC LIMIT ?", FAILING_RUN
    )
    return Evidence(
        turns=turns[0],
        first_turn_at=turns[1],
        last_turn_at=turns[2],
        deliveries=await _deliveries(tx),
        readings=await _readings(tx),
        silences=await _silences(tx),
        seeds=await _seeds(tx),
        stopped_turns=await record.count(tx, Kind.STOP),
        broken_turns=breaks[0],
        last_broken_at=breaks[1],
        failing_now=sum(bool(row[0]) for row in lately) == FAILING_RUN,
        broken_doors=list(doors.values()).count("broken"),
        alarms=len(await alarms.sounding(tx)),
        forces=await record.count(tx, Kind.FORCE),
        paused=await force.paused_by(tx) is not None,
        unconsulted=await tx.value(
            f"SELECT count(*) FROM {entries_of(Kind.CHANGE)} WHERE {fact('consulted')} = '0'"
        ),
    )


async def _deliveries(tx: Transaction) -> Checked:
    asked = ", ".join(f"'{verb} ' || channel" for verb in DELIVERING)
    return await _checked(
        tx,
        f"SELECT {_move_before('number')} IN ({asked}) AS held"
        f" FROM (SELECT turn AS number, {fact('delivered')} AS channel FROM {TURNS})"
        " WHERE channel IS NOT NULL",
    )


async def _readings(tx: Transaction) -> Checked:
    readers = defaultdict(set)
    for occasion, seat in await calls.shown_letters(tx):
        readers[occasion].add(seat)
    hers = [o.number for o, seats in readers.items() if o.during == "turn" and seats == {EXECUTIVE}]
    asked = await tx.value(
        f"SELECT count(*) FROM json_each(?) WHERE {_move_before('value')} IN (?, ?)",
        json.dumps(hers),
        f"OPEN {MAILBOX}",
        f"SKIP {MAILBOX}",
    )
    return Checked(len(readers), len(readers) - asked)


async def _silences(tx: Transaction) -> Checked:
    return await _checked(
        tx,
        f"SELECT turn IN (SELECT turn FROM {LOOKS}) AS held"
        f" FROM {TURNS} WHERE {fact('outcome')} IS NOT 'spoke'",
    )


async def _seeds(tx: Transaction) -> Checked:
    planted, written = await seed.all_planted(tx), await speech.seeds_written(tx)
    forced = {
        row[0] for row in await tx.rows(f"SELECT {fact('text')} FROM {entries_of(Kind.FORCE)}")
    }
    takes = await tx.value(f"SELECT count(*) FROM {TURNS} WHERE {fact('move')} = 'TAKE offers'")
    failed = 0
    for place, (path, text) in enumerate(planted):
        match path:
            case "first_seed":
                failed += place > 0
            case "seed":
                failed += text not in written
            case "forced_seed":
                failed += str(text) not in forced
            case _:
                takes -= 1
                failed += takes < 0
    return Checked(len(planted), failed)


def _move_before(turn: str) -> str:
    return fact_of_turn(f"{turn} - 1", Kind.TURN, "move")


async def _checked(tx: Transaction, cases: str) -> Checked:
    """`cases` has a column `held`. One that is NULL has failed."""
    (row,) = await tx.rows(f"SELECT count(*), count(*) FILTER (WHERE held IS NOT 1) FROM ({cases})")
    return Checked(*row)
