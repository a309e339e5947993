"""Records at each start how the house is really wired. All of it is public."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from ajar.running import Running
from council import seats
from council.nova import Nova
from engines.adapters import Adaptable
from house import record
from house.database import Transaction
from house.home import Home
from house.settings import Settings
from house.settings.council import RhythmSettings
from house.settings.models import ModelSettings

Place = Literal["in process", "on a server on this machine", "on another machine", "at Anthropic"]


class Wired(BaseModel, frozen=True):
    """A model, with no path and no address, which would say where the operator lives."""

    model: str | None
    runs: Place
    sha256: str | None = None


class Resident(BaseModel, frozen=True):
    name: str
    model: str
    wake_seconds: float
    room: str


class Layout(BaseModel, frozen=True):
    name: str
    seats: dict[str, str]
    models: dict[str, Wired]
    residents: list[Resident] = []
    channels: list[str] = []
    rhythm: RhythmSettings
    door: Literal["discord", "terminal"]


async def note_start(tx: Transaction, running: Running, nova: Nova) -> int:
    models = {
        name: _wired(m.settings, m.engine.base.sha256 if isinstance(m.engine, Adaptable) else None)
        for name, m in running.models.items()
    }
    seated = {seat: model.name for seat, model in nova.seats.items()}
    channels = sorted(channel.name for channel in nova.channels)
    layout = _layout(running.home, running.settings, seated, models, channels)
    return await record.append(tx, record.Kind.START, record.HOUSE, layout.model_dump())


def planned(home: Home, settings: Settings) -> Layout:
    """What the settings ask for, in a house that has never been started."""
    models = {name: _wired(model) for name, model in settings.models.items()}
    return _layout(home, settings, seats.assign(settings), models, [])


def _layout(
    home: Home,
    settings: Settings,
    seated: dict[str, str],
    models: Mapping[str, Wired],
    channels: list[str],
) -> Layout:
    return Layout(
        name=settings.council.name,
        seats=seated,
        models=dict(models),
        channels=channels,
        rhythm=settings.rhythm,
        door="discord" if home.secret("DISCORD_TOKEN") else "terminal",
    )


def _wired(model: ModelSettings, sha256: str | None = None) -> Wired:
    if model.local:
        name = model.repo or Path(str(model.path)).name
        return Wired(model=name, runs="in process", sha256=sha256)
    # llama-server and vLLM name a model by the path that they loaded it from.
    served = Path(model.name).name if model.name and model.name[0] in "/~." else model.name
    if model.api == "anthropic":
        return Wired(model=served, runs="at Anthropic")
    here = _is_loopback(urlsplit(str(model.url)).hostname)
    return Wired(model=served, runs="on a server on this machine" if here else "on another machine")


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(str(host)).is_loopback
    return host == "localhost"
