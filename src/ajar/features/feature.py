"""What a feature can declare, and what it is given."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ajar.council.nova import Nova
from ajar.doors.door import Door
from ajar.engines.caller import Model
from ajar.house.bell import Bell
from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser
from ajar.house.settings import Settings
from ajar.mcp.server import Server
from ajar.residents.tools.tool import Tool

Task = Callable[[], Awaitable[float | None]]
"""Returns the seconds until it is run again, or None if its work is done."""

Check = Callable[[], Awaitable[str]]
"""Says what it found, or raises an `AjarError` with the cause and the cure."""


@dataclass(frozen=True)
class Context:
    home: Home
    settings: Settings
    db: Database
    """Opened as hers for her channels. No task's connection can write her seed, mutes or dial."""
    models: Mapping[str, Model] = field(default_factory=dict)
    """By their names in the settings. Only those given to her channels can have her adapter."""
    bell: Bell = field(default_factory=Bell)
    """Rung when there may be something to post."""
    servers: Mapping[str, Server] = field(default_factory=dict)
    """The MCP servers, by their names in the settings."""
    tools: Sequence[Tool] = ()
    """The residents' tools that are not ajar's own."""


@dataclass(frozen=True, kw_only=True)
class Running(Context):
    nova: Nova
    door_loop: asyncio.AbstractEventLoop


async def _no_channels(house: Context) -> Sequence[Channel]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Feature:
    validate: Callable[[Settings], object] = lambda _: None
    """Raises `UsageError` for a wrong setting that only this feature can tell."""
    models: Callable[[Settings], Iterable[str]] = lambda _: ()
    """The `[models.NAME]` that it needs loaded."""
    templates: Callable[[Home, Settings], object] = lambda *_: None
    """Loads its templates, which checks them."""
    channels: Callable[[Context], Awaitable[Sequence[Channel]]] = _no_channels
    doors: Callable[[Home, Settings], Sequence[Door]] = lambda *_: ()
    tasks: Callable[[Running], Mapping[str, Task]] = lambda _: {}
    """By the name under which an operator hears that one has failed."""
    checks: Callable[[Home, Settings], Mapping[str, Check]] = lambda *_: {}
    """For `ajar doctor`."""
    wiring: Callable[[Home, Settings], Mapping[str, object]] = lambda *_: {}
    """Its part of the public wiring."""
    tools: Sequence[str] = ()
    """Modules of `ajar.residents.tools`."""
    eraser: Eraser = field(default_factory=Eraser)
    commands: Sequence[str] = ()
    """Modules of `ajar.commands`."""
    slash_commands: Sequence[str] = ()
    """Modules of `ajar.bot.commands`."""
