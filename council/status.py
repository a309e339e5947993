"""How the house stands now, for `ajar status` and `/status`."""

from dataclasses import dataclass

from ajar.council import seed
from ajar.council.cycle import cycles
from ajar.council.oversight import force
from ajar.council.turn import guide, turns
from ajar.council.turn.moves import PASS
from ajar.house.audit import alarms, record
from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.settings import Settings
from ajar.house.text import one_line
from ajar.learner import seating
from ajar.mailbox import outbox
from ajar.mailbox.envelope import waiting_count


@dataclass(frozen=True)
class Status:
    seed: str
    turns: int
    cycles: int
    waiting: int
    seated: dict[str, object] | None
    last_turn: str | None
    last_turn_at: str | None
    last_cycle_at: str | None
    muted: list[str]
    paused_by: str | None
    refusals: int
    alarms: list[str]
    unposted: int
    undelivered: list[str]

    def lines(self) -> list[str]:
        last_turn = f", the last at {self.last_turn_at}: {self.last_turn}" if self.turns else ""
        last_cycle = f", the last at {self.last_cycle_at}" if self.cycles else ""
        seated = ", ".join(f"{key} {value}" for key, value in (self.seated or {}).items())
        return [
            *([f"Paused by {self.paused_by}"] if self.paused_by else []),
            f"Seed: {one_line(self.seed, 400)}",
            f"Turns: {self.turns:,}{last_turn}",
            f"Cycles: {self.cycles:,}{last_cycle}",
            f"Mail: {self.waiting:,} waiting, {self.unposted:,} still to be posted",
            f"Muted: {', '.join(self.muted) or 'nothing'}",
            f"Refusals: {self.refusals:,}",
            f"Adapter: {seated or 'none seated'}",
            *(f"Not delivered: {post}" for post in self.undelivered),
            *([f"Alarm: {alarm}" for alarm in self.alarms] or ["Alarms: none"]),
        ]


async def gather(tx: Transaction, settings: Settings) -> Status:
    last = next(iter(await turns.latest(tx, 1)), None)
    turn_at = await turns.last_began(tx, ended=True)
    cycle_at = await cycles.last_began(tx, ended=True)
    return Status(
        seed=(await seed.current(tx, settings)).text,
        turns=last.id if last else 0,
        cycles=await cycles.count(tx),
        waiting=await waiting_count(tx),
        seated=await seating.seated(tx),
        last_turn=_ending(last) if last else None,
        last_turn_at=None if turn_at is None else iso(turn_at),
        last_cycle_at=None if cycle_at is None else iso(cycle_at),
        muted=await guide.muted(tx),
        paused_by=await force.paused_by(tx),
        refusals=await _refusals(tx),
        alarms=[alarm.message for alarm in await alarms.sounding(tx)],
        unposted=len(await outbox.unposted(tx, "queued")),
        undelivered=[f"{p.key} ({p.cause})" for p in (await outbox.unposted(tx, "failed"))[-10:]],
    )


async def _refusals(tx: Transaction) -> int:
    """Those made in a wake are another resident's."""
    hers = await tx.value(
        "SELECT count(*) FROM record WHERE kind = ? AND json_extract(facts, '$.wake') IS NULL",
        record.Kind.REFUSAL,
    )
    return int(hers)


def _ending(turn: turns.Past) -> str:
    return str(turn.move or (PASS if turn.outcome == "passed" else turn.outcome))
