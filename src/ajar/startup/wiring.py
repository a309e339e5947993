"""Records at each start how the house is really wired. All of it is public."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, model_validator

from ajar.council import seats
from ajar.council.nova import Nova
from ajar.engines.adapters import Adaptable
from ajar.features import FEATURES, models_needed, residents
from ajar.features.feature import Context
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.privacy.places import Place
from ajar.house.settings import Settings
from ajar.house.settings.council import RhythmSettings
from ajar.house.settings.models import ModelSettings


class Wired(BaseModel, frozen=True):
    """A model, with no path and no address, which would say where the operator lives."""

    model: str | None
    runs: Place
    sha256: str | None = None
    sees: bool = False


class Resident(BaseModel, frozen=True):
    name: str
    model: str
    """The name of its section, as for a seat."""
    wake_seconds: float
    room: str
    sends: list[str]
    """What her model is sent, if it is on a server."""


class McpServer(BaseModel, frozen=True):
    name: str
    at_an_address: bool
    """Else it is a program that the house starts."""
    residents: list[str]
    tools: list[str]
    ask: list[str]
    channel: bool


class Wiring(BaseModel, frozen=True):
    name: str
    seats: dict[str, str]
    models: dict[str, Wired]
    residents: list[Resident]
    channels: list[str]
    rhythm: RhythmSettings
    mcp: list[McpServer] = []
    python_tools: list[str] = []
    door: Literal["discord", "terminal"]

    @model_validator(mode="after")
    def _seats_everyone(self) -> Self:
        in_use = {*self.seats.values(), *(resident.model for resident in self.residents)}
        if self.seats.keys() != set(seats.SEATS) or in_use != self.models.keys():
            raise ValueError("every seat and resident needs a model")
        return self


async def note_start(tx: Transaction, house: Context, nova: Nova) -> int:
    channels = sorted(channel.name for channel in nova.channels)
    engines = {name: model.engine for name, model in house.models.items()}
    weights = {name: e.base.sha256 for name, e in engines.items() if isinstance(e, Adaptable)}
    wiring = planned(house.home, house.settings, channels, weights)
    served = residents.tool_names(house.settings)
    added = {"python_tools": [tool.name for tool in house.tools if tool.name not in served]}
    return await record.append(tx, record.Kind.START, record.HOUSE, wiring.model_dump() | added)


def planned(
    home: Home, settings: Settings, channels: Sequence[str] = (), weights: Mapping[str, str] = {}
) -> Wiring:
    """Without `channels` and `weights`, only what the settings ask for."""
    in_use = sorted(models_needed(settings))
    models = {name: _wired(settings.models[name], weights.get(name)) for name in in_use}
    declared = {k: v for feature in FEATURES for k, v in feature.wiring(home, settings).items()}
    return Wiring.model_validate(declared | {"models": models, "channels": channels})


def _wired(model: ModelSettings, sha256: str | None = None) -> Wired:
    if model.local:
        name = model.repo or Path(str(model.path)).name
        return Wired(model=name, runs=Place.IN_PROCESS, sha256=sha256)
    # llama-server and vLLM name a model by the path that they loaded it from.
    served = Path(model.name).name if model.name and model.name[0] in "/~." else model.name
    if model.url is None:
        return Wired(model=served, runs=Place.ANTHROPIC, sees=model.sees)
    here = _is_loopback(urlsplit(str(model.url)).hostname)
    runs = Place.LOCAL_SERVER if here else Place.ANOTHER_MACHINE
    return Wired(model=served, runs=runs, sees=model.sees)


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(str(host)).is_loopback
    return host == "localhost"
