"""How far the turn and the cycle in hand have come."""

from collections.abc import Mapping
from typing import Literal

from ajar.council import seed
from ajar.council.cycle import cycles
from ajar.council.seats import EXECUTIVE, INTEGRATORS, TRIANGLES, VOICES, WEAVER, integrator_of
from ajar.council.turn import turns
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import words_of
from ajar.house.database import Transaction
from ajar.house.settings import Settings
from ajar.house.text import one_line

Mark = Literal["○", "●", "×"]
ASKED: Mark = "○"
SPOKE: Mark = "●"
ABSENT: Mark = "×"

_STAGES = {
    "the twelve voices are speaking": VOICES,
    "the four integrators are speaking": INTEGRATORS,
    "the weaver is speaking": (WEAVER,),
    "the executive is answering": (EXECUTIVE,),
}


async def marks_of(tx: Transaction, cycle: int) -> dict[str, Mark]:
    """Of each seat that has been asked."""
    return {
        call.seat: ASKED
        if call.outcome == calls.INTERRUPTED
        else SPOKE
        if words_of(call.outcome)
        else ABSENT
        for call in await calls.during(tx, Occasion("cycle", cycle))
    }


def stage(marks: Mapping[str, Mark]) -> str | None:
    """The last that has begun."""
    return next((told for told, seats in reversed(_STAGES.items()) if marks.keys() & seats), None)


async def line(tx: Transaction, settings: Settings) -> str:
    """The turn in hand, and a mark for each seat of the cycle in hand."""
    doing = [f"Turn {turn} is in hand" for turn in await turns.unended(tx)]
    for cycle in await cycles.unended(tx):
        marks = await marks_of(tx, cycle)
        groups = {name: [*own, integrator_of(name)] for name, own in TRIANGLES.items()}
        groups |= {WEAVER: [WEAVER], EXECUTIVE: [EXECUTIVE]}
        told = [f"{name} {''.join(marks.get(s, '·') for s in own)}" for name, own in groups.items()]
        doing.append(f"Cycle {cycle}: {' '.join(told)}")
    return " | ".join(doing) or one_line(f"Seed: {(await seed.current(tx, settings)).text}", 200)
