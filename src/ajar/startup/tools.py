"""Gives a house the tools that are not ajar's own: MCP servers', packages' and a program's."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from ajar.features import plugins
from ajar.features.feature import Context
from ajar.house.errors import AjarError
from ajar.mcp import cards, definitions, server, tools
from ajar.residents.tools.tool import Tool

log = logging.getLogger(__name__)


@asynccontextmanager
async def with_added_tools(house: Context, from_program: Sequence[Tool]) -> AsyncIterator[Context]:
    home, settings = house.home, house.settings
    found, taken = [*from_program], {tool.name for tool in from_program}
    for entry in plugins.installed():
        try:
            found.append(await plugins.load(home, settings, entry, taken))
        except AjarError as error:
            log.warning("The tool %s is left out. %s", entry.value, error)
    async with house.db.write() as tx:
        await cards.expire(tx)
        await definitions.forget_unlisted(tx, settings.mcp)
    async with server.opened(home, settings.mcp, house.db) as servers:
        served = [tool for one in servers.values() for tool in tools.of(one)]
        yield replace(house, servers=servers, tools=[*found, *served])
