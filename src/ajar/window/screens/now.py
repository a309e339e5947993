"""Now: who is speaking, her last turn with its guide and odds, the mail that waits, alarms."""

import re
import sqlite3

from ajar.council import seed
from ajar.council.cycle import cycles
from ajar.council.oversight import force
from ajar.council.seats import TRIANGLES, integrator_of
from ajar.council.turn.naming import DECOYS
from ajar.house.audit import alarms, calls, record
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.purposes import Purpose, letter_in
from ajar.house.text import printable
from ajar.mailbox import envelope, shelf
from ajar.mcp import cards
from ajar.upkeep.service import is_running
from ajar.window import words
from ajar.window.screens import story
from ajar.window.visit import Values, Visit

LETTERS, TURNS = 5, 6
_TRIANGLE_OF = {s: name for name, own in TRIANGLES.items() for s in (*own, integrator_of(name))}
# Of the other purposes, some name a move and some go through a letter that is not yet answered.
_SPEECH = {
    *(Purpose.THOUGHT, Purpose.REPLY, Purpose.TRANSMISSION, Purpose.DIARY, Purpose.STEP),
    *(Purpose.VOICE, Purpose.INTEGRATION, Purpose.WEAVE, Purpose.ANSWER, Purpose.SEED),
}


async def pulse(visit: Visit) -> Values:
    """What an open page asks for twice a second. It fetches itself anew when `version` changes."""
    tx, running = visit.tx, is_running(visit.home)
    asked = await _open_calls(visit) if running else []
    so_far, heard = words.watch(visit.home), {}
    for call in asked:
        deleted = "SELECT 1 FROM deleted_letters WHERE letter = ?"
        if call["purpose"] in _SPEECH and not await tx.row(deleted, letter_in(call["subject"])):
            heard[call["id"]] = printable(so_far.get(call["id"], ""))
    entries, _ = await record.head(tx)
    version = [running, entries, await calls.newest(tx), len(asked), tx.now // 60]
    return {"version": " ".join(map(str, version)), "running": running, "words": heard}


async def now(visit: Visit) -> Values:
    tx, beat = visit.tx, await pulse(visit)
    asked = await _open_calls(visit) if beat["running"] else []
    cycle = await tx.row("SELECT id, at, outcome FROM cycles ORDER BY id DESC LIMIT 1")
    made = await calls.during(tx, Occasion("cycle", cycle["id"])) if cycle else []
    last = await tx.value("SELECT id FROM turns WHERE outcome IS NOT NULL ORDER BY id DESC LIMIT 1")
    return {
        **beat,
        "tones": _TRIANGLE_OF,
        "chosen": visit.text("seat"),
        "paused_by": await force.paused_by(tx),
        "alarms": await alarms.sounding(tx),
        "cards": len(await cards.waiting(tx)),
        "seed": await seed.current(tx, visit.settings),
        "asked": asked,
        "floor": _floor(asked, made),
        "cycle": cycle,
        "seats": story.speeches(made),
        "answered": next(iter(await cycles.answered(tx, 1)), None),
        "turns": await story.turns_between(tx, last - TURNS + 1, last) if last else [],
        **await _steering(visit, await calls.during(tx, Occasion("turn", last or 0))),
        "waiting": await envelope.waiting_count(tx),
        "letters": await shelf.waiting(tx, LETTERS),
    }


async def _open_calls(visit: Visit) -> list[sqlite3.Row]:
    return await visit.tx.rows(
        "SELECT id, during, number, seat, purpose, subject FROM calls"
        " WHERE outcome IS NULL ORDER BY id"
    )


def _floor(asked: list[sqlite3.Row], made: list[Call]) -> list[sqlite3.Row | Call]:
    """Whoever is speaking. A seat that has ended keeps its place until its whole stage has."""
    stages = {call["purpose"] for call in asked}
    floor: dict[int, sqlite3.Row | Call] = {c.id: c for c in made if c.purpose in stages}
    return list((floor | {call["id"]: call for call in asked}).values())


async def _steering(visit: Visit, made: list[Call]) -> Values:
    """The guide is from the stored prompt, so it is what she saw."""
    thought = next((call for call in made if call.purpose is Purpose.THOUGHT), None)
    prompt = await calls.prompt_of(visit.tx, thought.id) if thought else []
    lines = [b for message in prompt for b in message.blocks if b.form == "unordered"]
    dial = next((call for call in made if call.purpose is Purpose.DIAL), None)
    odds = dict(dial.detail.get("odds", {})) if dial else {}
    if nowhere := sum(odds.pop(name, 0) for name in DECOYS):
        odds["none"] = min(nowhere, 1)
    return {"guide": [_parts(line.text) for line in lines], "odds": odds}


def _parts(line: str) -> tuple[str, str, bool]:
    """Its name, what it says but for the channel's description, and whether that is on offer."""
    found = re.fullmatch(r"(?:- )?(.+?)(?: \((.*?)\))?(?:: (.*))?", line, re.DOTALL)
    name, about, told = found.groups("") if found else ("", "", line)
    return name, told or about, bool(about and told) and not told.startswith(("empty.", "broken."))
