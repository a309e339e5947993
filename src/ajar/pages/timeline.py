"""Her moves and the verdicts over time, counted in SQL into a bounded number of periods."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ajar.council.turn.moves import DELIVERING, PASS, Move
from ajar.house.audit.record import Kind
from ajar.house.database import Transaction
from ajar.pages.facts import HER_REFUSALS, LOOKS, TURNS, entries_of, fact, fact_of_turn

MOST_PERIODS = 60
LATEST_TURNS = 8
_HOUR, _DAY = 3600, 86_400
_LENGTHS = (1, 5, 15, 30, 60, 120, 300, 900, 1800, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, _DAY)

VERDICTS = ("passed", "no", "starved", "broken")

Counts = list[int]
"""One for each period."""


@dataclass(frozen=True)
class Periods:
    start: int
    seconds: int
    count: int

    @classmethod
    def covering(cls, first: int, last: int) -> "Periods":
        """The shortest round periods of which there are not too many. They start on the round."""
        days = ((last - first) // _DAY // (MOST_PERIODS - 1) + 1) * _DAY
        seconds = next((n for n in _LENGTHS if last // n - first // n < MOST_PERIODS), days)
        start = first - first % min(seconds, _DAY)
        return cls(start, seconds, (last - start) // seconds + 1)

    def start_of(self, period: int) -> int:
        return self.start + period * self.seconds


@dataclass(frozen=True)
class Turn:
    number: int
    at: int | None
    outcome: str | None
    move: str | None
    verdict: str | None


@dataclass(frozen=True)
class Timeline:
    periods: Periods
    turns: Counts
    opened: Mapping[str, Counts]
    """By channel, the most opened first."""
    other_moves: Counts
    passes: Counts
    no_move: Counts
    """She was silent, or the house failed to hear her."""
    verdicts: Mapping[str, Counts]
    refusals: Counts
    forces: Counts
    latest: list[Turn]


async def gather(tx: Transaction) -> Timeline | None:
    """None until she has taken a turn."""
    drawn = (Kind.TURN, Kind.SECOND_LOOK, Kind.REFUSAL, Kind.FORCE)
    times = " UNION ALL ".join(f"SELECT at FROM {entries_of(kind)}" for kind in drawn)
    ((first, last),) = await tx.rows(f"SELECT min(at), max(at) FROM ({times})")
    latest = await _latest(tx)
    if not latest or first is None:
        return None
    periods = Periods.covering(first, last)

    async def counts(entries: str, by: str = "''") -> defaultdict[str, Counts]:
        found = defaultdict[str, Counts](lambda: [0] * periods.count)
        for period, group, count in await tx.rows(
            f"SELECT (at - ?) / ?, coalesce({by}, ''), count(*) FROM {entries}"
            " WHERE at IS NOT NULL GROUP BY 1, 2",
            periods.start,
            periods.seconds,
        ):
            found[group][period] = count
        return found

    def total(rows: list[Counts]) -> Counts:
        return [sum(row[period] for row in rows) for period in range(periods.count)]

    moves = await counts(TURNS, fact("move"))
    opened, others = defaultdict[str, list[Counts]](list), list[Counts]()
    for text in moves.keys() - {PASS, ""}:
        move = Move.parse(text)
        (opened[move.channel] if move.verb in DELIVERING else others).append(moves[text])
    lanes = {channel: total(rows) for channel, rows in opened.items()}
    verdicts = await counts(LOOKS, fact("verdict"))
    return Timeline(
        periods=periods,
        turns=total(list(moves.values())),
        opened=dict(sorted(lanes.items(), key=lambda lane: (-sum(lane[1]), lane[0]))),
        other_moves=total(others),
        passes=moves[PASS],
        no_move=moves[""],
        verdicts={verdict: verdicts[verdict] for verdict in VERDICTS},
        refusals=(await counts(HER_REFUSALS))[""],
        forces=(await counts(entries_of(Kind.FORCE)))[""],
        latest=latest,
    )


async def _latest(tx: Transaction) -> list[Turn]:
    """Of a turn's second looks, its own is the last."""
    rows = await tx.rows(
        f"SELECT turn, at, {fact('outcome')}, {fact('move')},"
        f" {fact_of_turn('t.turn', Kind.SECOND_LOOK, 'verdict')}"
        f" FROM {TURNS} t WHERE turn IS NOT NULL ORDER BY seq DESC LIMIT ?",
        LATEST_TURNS,
    )
    return [Turn(*row) for row in rows]
