"""`house`: what was done to her, and the house's health."""

from dataclasses import dataclass
from datetime import datetime

from ajar.house.audit import alarms, record
from ajar.house.audit.record import Entry, Kind
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database, Transaction
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import counted

# So that a run of one kind, such as corrections, cannot push force out of sight.
LISTED = {Kind.FORCE: 8, Kind.RESUME: 2, Kind.CHANGE: 4, Kind.FLAG: 4, Kind.CONTAINER: 1}

_ACTS = {
    "forced_seed": "replaced your seed",
    "pause": "paused you",
    "withdrawn_mail": "took letters out of your mailbox",
}


@dataclass(frozen=True)
class HouseNotes:
    db: Database
    name = "house"
    about = "the system's health, alarms, faults, and what operators did to you"

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            sounding = await alarms.sounding(tx)
            entries = [entry for kind in LISTED for entry in await _hers(tx, kind)]
        entries.sort(key=lambda entry: -entry.seq)
        # An alarm's message may quote a server or name a member, so she gets only its cause.
        items = [Item(f"An alarm is sounding: {a.cause}", key=f"alarm {a.id}") for a in sounding]
        items += [Item(f"{_when(e)}: {_told(e)}", _author(e), f"entry {e.seq}") for e in entries]
        if not items:
            return Empty("Nothing has been done to you, and no alarm is sounding.")
        forced = next((entry for entry in entries if entry.kind == Kind.FORCE), None)
        tastes = []
        if forced:
            tastes.append(f"{forced.actor} {_ACTS[forced.facts['act']]} on {_when(forced)[:10]}")
        tastes += [counted(len(sounding), "alarm")] if sounding else []
        return Ready("; ".join(tastes) or "notes from the house, and no alarm", items)


async def _hers(tx: Transaction, kind: Kind) -> list[Entry]:
    if kind != Kind.CHANGE:
        return await record.entries(tx, kind=kind, limit=LISTED[kind])
    # Other residents' changes are on the same record. Her name can change, and her section cannot.
    changes = await record.entries(tx, kind=kind)
    return [entry for entry in changes if entry.facts.get("section") == COUNCIL][: LISTED[kind]]


def _when(entry: Entry) -> str:
    """A small model copies the record's own stamp into its thoughts, turn after turn."""
    return spoken(datetime.fromisoformat(entry.at).timestamp())


def _author(entry: Entry) -> str:
    return "" if entry.actor == record.HOUSE else f"operator {entry.actor}"


def _told(entry: Entry) -> str:
    facts, body = entry.facts, entry.body
    match entry.kind:
        case Kind.FORCE:
            act = _ACTS[facts["act"]]
            return f"{entry.actor} {act} without asking you. The reason given: {body.get('why')}"
        case Kind.RESUME:
            return f"{entry.actor} ended your pause."
        case Kind.CHANGE:
            asked = "You were consulted." if facts["consulted"] else "You were not consulted."
            what = ", ".join(facts["changed"])
            return f"After cycle {facts['cycle']}, your {what} changed. {asked}"
        case Kind.FLAG if facts["flag"] == "invented_figure":
            return f"Your council keeps saying {body.get('figure')}, which no input ever held."
        case Kind.FLAG:
            return f"Calls about {facts['about']} keep failing. Operators know it may be a refusal."
    return "Your thoughts were repeating, so the house loosened your sampling for a turn."
