"""Gives a house the tools that are not ajar's own: MCP servers', packages' and a program's."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from ajar.features import residents
from ajar.features.feature import Context
from ajar.house.threads import detached
from ajar.mcp import cards, definitions, server, tools
from ajar.residents.tools import added
from ajar.residents.tools.tool import Tool

log = logging.getLogger(__name__)


@asynccontextmanager
async def with_added_tools(house: Context, from_program: Sequence[Tool]) -> AsyncIterator[Context]:
    home, settings = house.home, house.settings
    installed = await detached(partial(added.installed, home, settings), "plugins")
    found, taken = [*from_program], residents.tool_names(settings) | {t.name for t in from_program}
    for name, tool in installed.items():
        if isinstance(tool, Tool) and tool.name not in taken:
            found.append(tool)
            taken.add(tool.name)
        else:
            why = tool if isinstance(tool, str) else f"The name {tool.name} is not free."
            log.warning("The tool %s is left out. %s", name, why)
    async with house.db.write() as tx:
        await cards.expire(tx)
        await definitions.forget_unlisted(tx, settings.mcp)
    async with server.opened(home, settings.mcp, house.db) as servers:
        served = [tool for one in servers.values() for tool in tools.of(one)]
        yield replace(house, servers=servers, tools=[*found, *served])
