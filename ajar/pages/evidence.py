"""Counts what the house's promises can be tested against. Each check reads what really ran."""

from collections.abc import Mapping
from dataclasses import dataclass

from ajar.pages.facts import LOOKS, TURNS, entries_of, fact
from council import force
from council.moves import DELIVERING, MAILBOX
from council.seats import EXECUTIVE
from house import alarms, record
from house.database import Transaction
from house.paths import WritePath
from house.record import Kind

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
    broken = f"FROM {LOOKS} WHERE {fact('verdict')} = 'broken'"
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
    return await _checked(
        tx,
        f"SELECT min(during = 'turn' AND seat = '{EXECUTIVE}'"
        f" AND {_move_before('number')} IN ('OPEN {MAILBOX}', 'SKIP {MAILBOX}')) AS held"
        " FROM calls WHERE (heard_member OR subject GLOB 'letter *') AND json_valid(prompt)"
        " AND EXISTS ("
        "  SELECT 1 FROM json_tree(prompt) part JOIN blocks ON blocks.id = part.atom"
        "  WHERE blocks.path IN (?, ?)) GROUP BY during, number",
        WritePath.LETTER.label,
        WritePath.CORRESPONDENCE.label,
    )


async def _silences(tx: Transaction) -> Checked:
    return await _checked(
        tx,
        f"SELECT turn IN (SELECT turn FROM {LOOKS}) AS held"
        f" FROM {TURNS} WHERE {fact('outcome')} IS NOT 'spoke'",
    )


async def _seeds(tx: Transaction) -> Checked:
    return await _checked(
        tx,
        f"""
        SELECT CASE path
            WHEN 'first_seed' THEN id = (SELECT min(id) FROM seeds)
            WHEN 'seed' THEN text IN (
                SELECT words FROM calls WHERE during = 'cycle' AND purpose = 'seed')
            WHEN 'forced_seed' THEN text IN (SELECT {fact("text")} FROM {entries_of(Kind.FORCE)})
            ELSE row_number() OVER (PARTITION BY path ORDER BY id) <= (
                SELECT count(*) FROM {TURNS} WHERE {fact("move")} = 'TAKE offers')
        END AS held FROM seeds
        """,
    )


def _move_before(turn: str) -> str:
    return (
        f"(SELECT {fact('move')} FROM record INDEXED BY record_by_turn"
        f" WHERE turn = {turn} - 1 AND kind = '{Kind.TURN}' AND json_valid(facts))"
    )


async def _checked(tx: Transaction, cases: str, *values: object) -> Checked:
    """`cases` has a column `held`. One that is NULL has failed."""
    (row,) = await tx.rows(
        f"SELECT count(*), count(*) FILTER (WHERE held IS NOT 1) FROM ({cases})", *values
    )
    return Checked(*row)
