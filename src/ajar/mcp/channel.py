"""A server as a line on Nova's guide. It is read on its own clock, and she sends it nothing."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from ajar.house.channel import TASTE_CHARACTERS, Broken, Contents, Empty, Item, Ready
from ajar.house.settings.mcp import McpSettings
from ajar.house.text import one_line
from ajar.mcp import schemas
from ajar.mcp.client.connection import Connection
from ajar.residents.tools.tool import ToolFailed

if TYPE_CHECKING:
    from ajar.mcp.server import Server

START_SECONDS = 5
"""How long after the house's start her first guide waits for a first reading."""


class ServerChannel:
    def __init__(self, server: "Server") -> None:
        self.name, self.about = server.name, one_line(server.section.channel or "", 100)
        self._server, self._deadline = server, time.monotonic() + START_SECONDS

    async def read(self) -> Contents:
        if (left := self._deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._server.looked.wait(), left)
        down = self._server.connection.down
        return Broken(str(down)) if down else self._server.contents


async def read(
    connection: Connection, section: McpSettings, accepted: Mapping[str, str]
) -> Contents:
    """All that is sent comes from the settings."""
    if tool := section.channel_tool:
        if tool not in accepted:
            return Broken("Its tool has changed or gone, and an operator must look at it.")
        arguments = schemas.fixed(section, accepted[tool]) | section.channel_arguments
        text = await connection.ask(lambda session: session.call(tool, arguments))
        return Ready(one_line(text, TASTE_CHARACTERS), [Item(text)]) if text else Empty()
    found, listed = await connection.ask(lambda session: session.resources())
    items = [Item(f"{name}\n{text}", key=name) for name, text in found]
    if len({item.key for item in items}) < len(items):
        items = [Item(item.text) for item in items]
    if more := listed - len(found):
        items.append(Item(f"({more:,} more are not shown.)", key="and more"))
    taste = one_line("; ".join(name for name, _ in found), TASTE_CHARACTERS)
    return Ready(taste, items) if items else Empty()


def refused(section: McpSettings, error: ToolFailed) -> str:
    cure = (
        "Check channel_arguments."
        if section.channel_tool
        else "If it has no resources, set channel_tool."
    )
    return f"Its channel cannot be read: “{one_line(error.said, 300)}”. {cure}"
