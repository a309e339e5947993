"""How the house was wired at its last start, and how each door stood in her last turn."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from ajar.council.seats import EXECUTIVE, SEATS
from ajar.council.turn import guide
from ajar.house.audit import calls
from ajar.house.audit.record import Kind
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings
from ajar.pages.facts import TURNS, entries_of, fact
from ajar.startup import wiring
from ajar.startup.wiring import Wired, Wiring

_CLOSED = ("empty", "not connected", "broken")


@dataclass(frozen=True)
class Used:
    """A model, and who runs on it."""

    letter: str
    wired: Wired
    seats: list[str]
    residents: list[str]

    @property
    def reads_letters(self) -> bool:
        return EXECUTIVE in self.seats


@dataclass(frozen=True)
class Picture:
    house: Wiring
    started_at: int | None
    """None if no start is on record, and `house` is only what the settings ask for."""
    doors: Mapping[str, str]
    """Each channel's state. It is empty until she has read a guide."""
    adapter: bool

    @property
    def models(self) -> dict[str, Used]:
        seats, residents = self.house.seats, self.house.residents
        in_use = dict.fromkeys([*map(seats.__getitem__, SEATS), *(r.model for r in residents)])
        return {
            name: Used(
                chr(ord("A") + n) if n < 26 else str(n + 1),
                self.house.models[name],
                [seat for seat in SEATS if seats[seat] == name],
                [resident.name for resident in residents if resident.model == name],
            )
            for n, name in enumerate(in_use)
        }


async def gather(tx: Transaction, home: Home, settings: Settings) -> Picture:
    wired, started_at = wiring.planned(home, settings), None
    if start := await tx.row(f"SELECT * FROM {entries_of(Kind.START)} ORDER BY seq DESC LIMIT 1"):
        with suppress(ValueError):  # it was tampered with, and the page says so
            wired, started_at = Wiring.model_validate_json(start["facts"]), start["at"]
    adapter = await tx.value(f"SELECT {fact('adapter')} FROM {TURNS} ORDER BY seq DESC LIMIT 1")
    seen = await _last_guide(tx)
    doors = {name: seen.get(name, "") for name in wired.channels or sorted(seen)}
    return Picture(wired, started_at, doors, adapter is not None)


async def _last_guide(tx: Transaction) -> dict[str, str]:
    """From the stored prompt, which is what she saw. Of each line, only its state is kept."""
    call = await tx.value("SELECT id FROM calls WHERE purpose = 'thought' ORDER BY id DESC LIMIT 1")
    with suppress(ValueError, KeyError, TypeError):  # as above
        prompt = await calls.prompt_of(tx, call) if call else []
        lines = [b for message in prompt for b in message.blocks if b.form == "unordered"]
        return {name: state for line in lines for name, state in _states(line).items()}
    return {}


def _states(line: calls.StoredBlock) -> dict[str, str]:
    """Channels that are not connected share a line."""
    if line.text.startswith(guide.ABSENT):
        names = line.text.removeprefix(guide.ABSENT).removesuffix(".").split(", ")
        return dict.fromkeys(names, "not connected")
    return {line.source: _state(line)}


def _state(line: calls.StoredBlock) -> str:
    if line.path == WritePath.DIAL.label:
        return "muted"
    told = line.text.removeprefix("- ").removeprefix(line.source)  # older lines have a bullet
    told = told.partition("): " if told.startswith(" (") else ": ")[2]  # not all are described
    return next((state for state in _CLOSED if told.startswith(f"{state}.")), "ready")
