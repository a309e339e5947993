"""Her choice of adapter, the moves that change it, and what her engine reports as seated."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.learner import adapters
from ajar.learner.adapters import Baked

STEP = 0.25
FULL = 1.0


@dataclass(frozen=True)
class Choice:
    adapter: Baked
    strength: float


@dataclass(frozen=True)
class Option:
    meaning: str
    leads_to: Choice | None


def options(worn: Choice | None, waiting: Baked | None) -> dict[str, Option]:
    """The moves that are possible. None of them puts a newer adapter in a seated one's place."""
    hold = Option("keep things as they are", worn)
    if worn is None:
        if waiting is None:
            return {}
        return {"DEEPEN": Option("put the adapter on", Choice(waiting, STEP)), "HOLD": hold}
    stronger = Option("make the adapter stronger", replace(worn, strength=worn.strength + STEP))
    weaker = replace(worn, strength=worn.strength - STEP) if worn.strength > STEP else None
    return ({"DEEPEN": stronger} if worn.strength < FULL else {}) | {
        "HOLD": hold,
        "LESSEN": Option("make the adapter weaker", weaker),
        "SHED": Option("remove the adapter, and take it off", None),
    }


async def chosen(tx: Transaction) -> Choice | None:
    row = await tx.row("SELECT adapter, strength FROM adapter_choices ORDER BY turn DESC LIMIT 1")
    if row is None or row["adapter"] is None:
        return None
    return Choice(await adapters.numbered(tx, row["adapter"]), row["strength"])


async def choose(tx: Transaction, turn: int, choice: Choice | None) -> None:
    """The database refuses this to all but her."""
    adapter, strength = (choice.adapter.id, choice.strength) if choice else (None, None)
    await tx.run("INSERT INTO adapter_choices VALUES (?, ?, ?)", turn, adapter, strength)


async def report(
    tx: Transaction,
    actor: str,
    event: str,
    by_engine: Mapping[str, object] | None,
    turn: int | None = None,
) -> None:
    await tx.run("INSERT OR REPLACE INTO adapter_seated VALUES (1, ?)", record.canonical(by_engine))
    facts = {"event": event, "seated": by_engine}
    await record.append(tx, record.Kind.ADAPTER, actor, facts, turn=turn)


async def seated(tx: Transaction) -> dict[str, object] | None:
    """The file, digest and strength that her engine last reported."""
    reported: dict[str, object] | None = json.loads(
        await tx.value("SELECT json FROM adapter_seated") or "null"
    )
    return reported
