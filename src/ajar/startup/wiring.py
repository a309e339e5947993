"""Records at each start how the house is really wired. All of it is public."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, model_validator

from ajar.council import seats
from ajar.council.nova import Nova
from ajar.engines.adapters import Adaptable
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.privacy.places import Place
from ajar.house.settings import Settings
from ajar.house.settings.council import RhythmSettings
from ajar.house.settings.models import ModelSettings
from ajar.startup import resident_models
from ajar.startup.context import Running


class Wired(BaseModel, frozen=True):
    """A model, with no path and no address, which would say where the operator lives."""

    model: str | None
    runs: Place
    sha256: str | None = None


class Resident(BaseModel, frozen=True):
    name: str
    model: str
    """The name of its section, as for a seat."""
    wake_seconds: float
    room: str
    sends: list[str]
    """What her model is sent, if it is on a server."""


class Wiring(BaseModel, frozen=True):
    name: str
    seats: dict[str, str]
    models: dict[str, Wired]
    residents: list[Resident]
    channels: list[str]
    rhythm: RhythmSettings
    door: Literal["discord", "terminal"]

    @model_validator(mode="after")
    def _seats_everyone(self) -> Self:
        in_use = {*self.seats.values(), *(resident.model for resident in self.residents)}
        if self.seats.keys() != set(seats.SEATS) or in_use != self.models.keys():
            raise ValueError("every seat and resident needs a model")
        return self


async def note_start(tx: Transaction, running: Running, nova: Nova) -> int:
    models = {
        name: _wired(m.settings, m.engine.base.sha256 if isinstance(m.engine, Adaptable) else None)
        for name, m in running.models.items()
    }
    seated = {seat: model.name for seat, model in nova.seats.items()}
    channels = sorted(channel.name for channel in nova.channels)
    wiring = _wiring(running.home, running.settings, seated, models, channels)
    return await record.append(tx, record.Kind.START, record.HOUSE, wiring.model_dump())


def planned(home: Home, settings: Settings) -> Wiring:
    """What the settings ask for, in a house that has never been started."""
    return _wiring(home, settings, seats.assign(settings), {}, [])


def _wiring(
    home: Home,
    settings: Settings,
    seated: dict[str, str],
    loaded: Mapping[str, Wired],
    channels: list[str],
) -> Wiring:
    sections = resident_models.effective(home, settings).models
    residents = [
        Resident(
            name=r.name,
            model=r.section,
            wake_seconds=r.wake_seconds,
            room=r.room,
            sends=list(r.leaves),
        )
        for r in resident_models.described(home, settings)
    ]
    in_use = sorted({*seated.values(), *(resident.model for resident in residents)})
    return Wiring(
        name=settings.council.name,
        seats=seated,
        models={name: loaded.get(name) or _wired(sections[name]) for name in in_use},
        residents=residents,
        channels=channels,
        rhythm=settings.rhythm,
        door="discord" if home.secret("DISCORD_TOKEN") else "terminal",
    )


def _wired(model: ModelSettings, sha256: str | None = None) -> Wired:
    if model.local:
        name = model.repo or Path(str(model.path)).name
        return Wired(model=name, runs=Place.IN_PROCESS, sha256=sha256)
    # llama-server and vLLM name a model by the path that they loaded it from.
    served = Path(model.name).name if model.name and model.name[0] in "/~." else model.name
    if model.api == "anthropic":
        return Wired(model=served, runs=Place.ANTHROPIC)
    here = _is_loopback(urlsplit(str(model.url)).hostname)
    return Wired(model=served, runs=Place.LOCAL_SERVER if here else Place.ANOTHER_MACHINE)


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(str(host)).is_loopback
    return host == "localhost"
