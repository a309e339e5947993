"""MCP servers: their tools for residents, their channels for Nova, and the cards between."""

from functools import partial

from ajar.features import residents
from ajar.features.feature import Check, Context, Feature, Running, Task
from ajar.house.channel import Channel, Ready
from ajar.house.database import Database
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser, Scrub
from ajar.house.settings import Settings
from ajar.house.settings.mcp import McpSettings, offered_as
from ajar.house.text import counted, one_line
from ajar.mcp import approvals
from ajar.mcp.channel import ServerChannel
from ajar.mcp.server import opened

TAKEN = (
    "culture diary doorstep headlines history house journal library mailbox none offers powerline"
    " sky weather wire"
)
"""The names that a server's channel cannot have."""


def validate(settings: Settings) -> None:
    taken = {tool.name for tool in residents.own_tools()} if settings.mcp else set()
    for server, section in settings.mcp.items():
        if section.channel and server in TAKEN.split():
            raise UsageError(f"ajar.toml: mcp.{server}: a channel has that name. Choose another.")
        for tool in section.offered:
            if (name := offered_as(server, tool)) in taken or len(name) > 64:
                why = "is another tool's name" if name in taken else "is over 64 characters"
                raise UsageError(f"ajar.toml: mcp.{server}: {name} {why}. Rename the section.")
            taken.add(name)


async def channels(house: Context) -> list[Channel]:
    return [ServerChannel(server) for server in house.servers.values() if server.section.channel]


def tasks(house: Running) -> dict[str, Task]:
    servers = house.servers.items()
    return {f"Watching the MCP server {name}": one.watch for name, one in servers} | {
        f"Running what was approved for {name}": partial(approvals.attend, house.db, one)
        for name, one in servers
        if one.section.ask
    }


def checks(home: Home, settings: Settings) -> dict[str, Check]:
    return {f"mcp {name}": partial(_check, home, settings, name) for name in settings.mcp}


async def _check(home: Home, settings: Settings, name: str) -> str:
    """A changed tool that it finds is kept, so that the change can be accepted."""
    section = settings.mcp[name]
    async with Database.open(home.database_file) as db, opened(home, {name: section}, db) as found:
        server = found[name]
        server.alarming = False
        wrong = await server.look()
    spare = one_line(", ".join(tool for tool in server.has if tool not in section.listed), 600)
    also = [f"Not listed: {spare}."] if spare else []
    if wrong:
        raise AjarError(" ".join([*wrong, *also]))
    users = " and ".join(map(settings.name_of, section.residents)) or "No resident"
    told = ["It answers.", f"{users} can use {counted(len(section.offered), 'tool')} of it."]
    if section.channel:
        items = server.contents.items if isinstance(server.contents, Ready) else ()
        told.append(f"Its channel opens on {counted(len(items), 'item')}.")
        told += (
            [] if items or section.channel_tool else ["If it has no resources, set channel_tool."]
        )
    return " ".join([*told, *also])


def described(settings: Settings, name: str, section: McpSettings) -> dict[str, object]:
    """With no command, address or argument, which would say where the operator lives."""
    used = bool(section.offered and section.residents)
    return {
        "name": name,
        "at_an_address": section.url is not None,
        "residents": [settings.name_of(key) for key in section.residents if used],
        "tools": [tool for tool in section.offered if used and tool not in section.ask],
        "ask": [tool for tool in section.ask if used],
        "channel": section.channel is not None,
    }


FEATURE = Feature(
    validate=validate,
    channels=channels,
    tasks=tasks,
    checks=checks,
    wiring=lambda _, settings: {"mcp": [described(settings, *one) for one in settings.mcp.items()]},
    commands=["asking.tools"],
    slash_commands=["tools"],
    eraser=Eraser(
        scrubs=[Scrub("mcp_cards", "arguments", near="wake {wakes}", form="json")],
        kept={
            "From the settings, or a digest": "mcp_cards.id,server,tool mcp_tools.server,tool",
            "From outside": "mcp_tools.accepted,seen",
        },
    ),
)
