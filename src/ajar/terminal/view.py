"""Tells what happens in the house, from the record, so it shows nothing that did not happen."""

from collections.abc import Mapping
from datetime import datetime

from rich.console import Console
from rich.text import Text

from ajar.council import seed
from ajar.council.cycle import cycles
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.moves import PASS
from ajar.house.audit import calls, record
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.outcomes import words_of
from ajar.house.audit.purposes import Purpose
from ajar.house.audit.record import Entry, Kind
from ajar.house.clock import ZONE, iso
from ajar.house.database import Transaction
from ajar.house.settings import Settings
from ajar.house.text import printable
from ajar.mailbox import shelf
from ajar.terminal import progress

INDENT = 9
_PLAINLY_SHOWN = (Kind.FORCE, Kind.RESUME, Kind.BLOCK, Kind.OFFER, Kind.ADAPTER, Kind.FLAG)


class View:
    """Without `words` it prints none of hers, since a service's log can never be erased."""

    def __init__(self, settings: Settings, seen: int, *, words: bool) -> None:
        self._settings = settings
        self._seen = seen
        self._words = words
        self._guide: set[str] = set()
        self._stage = ""
        self._console = Console(highlight=False)
        self.progress = ""

    async def refresh(self, tx: Transaction) -> None:
        newest, _ = await record.head(tx)
        for entry in reversed(await record.entries(tx, limit=newest - self._seen)):
            await self._show(tx, entry)
        self._seen = newest
        self.progress = await progress.line(tx, self._settings)
        for cycle in await cycles.unended(tx):
            stage = progress.stage(await progress.marks_of(tx, cycle))
            if stage and (told := f"Cycle {cycle}: {stage}") != self._stage:
                self._stage = told
                self._console.print(Text(f"{_time(iso(tx.now))} {told}", "dim"))

    async def _show(self, tx: Transaction, entry: Entry) -> None:
        facts = entry.facts
        if entry.kind == Kind.TURN:
            self._heading(entry, f"Turn {facts['turn']}: {_ending(facts)}")
            if self._words:
                await self._turn(tx, facts["turn"])
        elif entry.kind == Kind.CYCLE:
            absent = f", {len(facts['absent'])} seats absent" if facts["absent"] else ""
            self._heading(entry, f"Cycle {facts['cycle']}: {facts['outcome']}{absent}")
            await self._last_words(tx, Occasion("cycle", facts["cycle"]), Purpose.ANSWER)
            self.say(f"Seed: {(await seed.current(tx, self._settings)).text}", "bold")
        elif entry.kind == Kind.DIARY:
            self._heading(entry, f"Diary: {facts['outcome']}")
            if facts["outcome"] == "published":
                await self._last_words(tx, Occasion("cycle", facts["cycle"]), Purpose.DIARY)
        elif entry.kind == Kind.WAKE:
            self._heading(entry, f"Wake {facts['wake']}: {entry.actor}")
            await self._last_words(tx, Occasion("wake", facts["wake"]), None)
        elif entry.kind == Kind.LETTER and facts["event"] != "stored":
            letter = await shelf.find(tx, facts["letter"])
            self._heading(entry, f"Letter {letter.id}: {facts['event']}")
            mine = await shelf.with_replies(tx, sender_id=letter.sender_id, limit=100)
            reply = next((text for one, text in mine if one.id == letter.id), None)
            if reply and letter.address is None:
                self.say(f"To {letter.sender}: {reply}", "green")
        elif entry.kind == Kind.WIRE:
            way = f"to {facts['to']}" if "to" in facts else f"from {facts['from']}"
            self._heading(entry, f"Transmission {facts['transmission']}: {facts['event']} {way}")
        elif entry.kind in _PLAINLY_SHOWN:
            self._heading(entry, f"{entry.kind.capitalize()}: {entry.actor}")
            self.say(entry.summary(), "")

    async def _turn(self, tx: Transaction, number: int) -> None:
        for call in await calls.during(tx, Occasion("turn", number)):
            if call.purpose is Purpose.THOUGHT:
                prompt = await calls.prompt_of(tx, call.id)
                guide = {b.text for m in prompt for b in m.blocks if b.form == "unordered"}
                if changed := sorted(guide - self._guide):
                    lead = "New on her guide:" if self._guide else "Her guide:"
                    self.say("\n".join([lead, *changed]), "dim", margin="│ ")
                self._guide = guide
                self._quote(call)

    async def _last_words(
        self, tx: Transaction, occasion: Occasion, purpose: Purpose | None
    ) -> None:
        made = [
            call for call in await calls.during(tx, occasion) if purpose in (None, call.purpose)
        ]
        if made:
            self._quote(made[-1])

    def _quote(self, call: Call) -> None:
        if words := words_of(call.outcome):
            name = self._settings.council.name if call.seat == EXECUTIVE else call.seat
            self.say(f"{name}: {words}", "italic")

    def _heading(self, entry: Entry, text: str) -> None:
        style = "" if text.endswith(PASS) else "bold cyan"
        self._console.print(Text.assemble((_time(entry.at), "dim"), " ", (printable(text), style)))

    def say(self, text: str | None, style: str, margin: str = "") -> None:
        margin = " " * INDENT + margin
        if text and self._words:
            width = max(self._console.width - len(margin), 10)
            for line in Text(printable(text)).wrap(self._console, width):
                self._console.print(Text(f"{margin}{line}".rstrip(), style))


def _time(at: str) -> str:
    return datetime.fromisoformat(at).astimezone(ZONE.get()).strftime("%H:%M:%S")


def _ending(turn: Mapping[str, object]) -> str:
    if "wanted" in turn:
        return f"she wanted {turn['wanted']}, but there was nothing there"
    if "unproven" in turn:
        return f"{turn['unproven']} was not made, since her model has not passed `ajar probe dial`"
    if "unconfirmed" in turn:
        return f"{turn['unconfirmed']} was not clearly asked for"
    return str(turn["move"] or turn["outcome"])
