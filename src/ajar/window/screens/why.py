"""Why: the prompts, outputs and record of one turn, cycle or wake, and where a phrase came from."""

from dataclasses import replace
from typing import Literal

from ajar.house.audit import trace as tracing
from ajar.house.audit import why as explaining
from ajar.house.audit.calls import Occasion
from ajar.window import sealed
from ajar.window.visit import Values, Visit

SIGHTINGS = 12


async def why(visit: Visit) -> Values:
    tx = visit.tx
    during: Literal["turn", "cycle", "wake"]
    during = "cycle" if visit.text("cycle") else "wake" if visit.text("wake") else "turn"
    newest = await tx.value(f"SELECT coalesce(max(id), 0) FROM {during}s")
    ended = await tx.value("SELECT id FROM turns WHERE outcome NOT NULL ORDER BY id DESC LIMIT 1")
    if visit.text("letter"):
        known = await explaining.of_letter(tx, visit.number("letter"))
    elif visit.text(during) or ended:
        known = await explaining.why(tx, Occasion(during, visit.number(during, ended or 0)))
    else:
        return {"known": None}
    shown = [await sealed.covered(tx, call, prompt) for call, prompt in known.calls]
    return {"known": replace(known, calls=shown), "newest": newest}


async def trace(visit: Visit) -> Values:
    phrase = visit.text("phrase")
    found = await tracing.trace(visit.tx, phrase, SIGHTINGS) if phrase else []
    hidden = await sealed.unread(visit.tx, [one.letter for one in found])
    return {"phrase": phrase, "sightings": [one for one in found if one.letter not in hidden]}
