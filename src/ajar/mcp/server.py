"""One configured server: which of its tools may be used, and what its channel last held."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from ajar.house.audit import alarms
from ajar.house.channel import Broken, Contents, Empty
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings.mcp import McpSettings
from ajar.mcp import channel, definitions
from ajar.mcp.client.connection import STEADY_SECONDS, Connection
from ajar.mcp.launch import Down
from ajar.residents.tools.tool import ToolFailed

log = logging.getLogger(__name__)

WATCH_SECONDS = 1
ALARM_AFTER_FAILURES = 3


class Changed(AjarError):
    def __init__(self) -> None:
        super().__init__(
            "The tool has changed or gone, and is withheld until an operator has looked."
        )


class Unanswered(Down):
    """The server failed once the call was on its way, so it may have been carried out."""


class Server:
    def __init__(self, name: str, section: McpSettings, home: Home, db: Database) -> None:
        self.name, self.section, self._db = name, section, db
        self.connection = Connection(home, section, db.clock)
        self.accepted: Mapping[str, str] = {}
        """The definitions of the tools that may be used."""
        self.has: list[str] = []
        """The names of all its tools, listed or not."""
        self.contents: Contents = Empty("No reading yet.")
        self.looked = asyncio.Event()
        self.alarming = True
        self._look_at = -math.inf

    async def watch(self) -> float:
        """A running house's task. Another process may accept a changed tool at any time."""
        async with self._db.read() as tx:
            before, self.accepted = self.accepted, await definitions.accepted(tx, self.name)
        connection = self.connection
        due = connection.retry_at if connection.down else self._look_at
        if self._db.clock.elapsed() >= due or self.accepted.keys() - before.keys():
            await self.look()
        return WATCH_SECONDS

    async def look(self) -> list[str]:
        """Lists its tools and reads its channel. Returns what is wrong, for operators."""
        section, connection = self.section, self.connection
        of_tools: list[str] = []
        trouble = None
        try:
            of_tools += (await self._list_tools()).values()
            if section.channel:
                self.contents = await channel.read(connection, section, self.accepted)
        except Down as down:
            self.contents, trouble = Broken(str(down)), down.in_full
            if self.alarming and connection.failures == 1:
                log.warning("The MCP server %s failed. %s", self.name, trouble)
        except ToolFailed as error:
            self.contents = Broken("Its server answered with an error.")
            trouble = channel.refused(section, error)
        self.looked.set()
        pause = min(section.poll_seconds, STEADY_SECONDS if connection.failures else math.inf)
        self._look_at = self._db.clock.elapsed() + (0 if connection.down else pause)
        if self.alarming:
            await self._set_alarm(trouble)
        return [*of_tools, *filter(None, [trouble])]

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """The tool is looked at again first, since it may have changed since she was shown it."""
        if tool in await self._list_tools():
            raise Changed
        try:
            return await self.connection.ask(lambda session: session.call(tool, arguments))
        except Down as down:
            raise Unanswered(str(down)) from None

    async def _list_tools(self) -> dict[str, str]:
        listing = await self.connection.ask(lambda session: session.tools())
        async with self._db.write() as tx:
            wrong = await definitions.notice(tx, self.name, self.section, listing)
            self.accepted, self.has = await definitions.accepted(tx, self.name), list(listing)
            for tool in self.section.listed if self.alarming else ():
                cause = f"mcp:{self.name}:{tool}"
                await (
                    alarms.sound(tx, cause, wrong[tool])
                    if tool in wrong
                    else alarms.clear(tx, cause)
                )
        return wrong

    async def _set_alarm(self, trouble: str | None) -> None:
        connection, cause = self.connection, f"mcp:{self.name}"
        lasting = connection.failures >= ALARM_AFTER_FAILURES
        async with self._db.write() as tx:
            if trouble and (lasting or not connection.down):
                await alarms.sound(
                    tx, cause, f"The MCP server {self.name} keeps failing. {trouble}"
                )
            elif not (trouble or lasting):
                await alarms.clear(tx, cause)


@asynccontextmanager
async def opened(
    home: Home, sections: Mapping[str, McpSettings], db: Database
) -> AsyncIterator[dict[str, Server]]:
    """None is started until it is used, and none outlives this."""
    servers = {name: Server(name, section, home, db) for name, section in sections.items()}
    try:
        yield servers
    finally:
        await asyncio.gather(*(server.connection.close() for server in servers.values()))
