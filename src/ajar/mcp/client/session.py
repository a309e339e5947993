"""The few requests that the house makes of a server. Each answer is plain, bounded text."""

import json
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import httpx2
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from ajar.engines.tools import compact
from ajar.house.home import Home
from ajar.house.settings.mcp import McpSettings
from ajar.house.text import one_line, printable
from ajar.mcp import launch
from ajar.mcp.client.http import over_http
from ajar.mcp.client.limits import Fail
from ajar.mcp.client.stdio import over_stdio
from ajar.mcp.launch import Down
from ajar.residents.tools.tool import ToolFailed

MOST_PAGES = 20
MOST_RESOURCES = 30
MOST_CHARACTERS = 20_000

for name in ("mcp", "client"):  # the SDK logs whatever a server sends wrong, with a traceback
    logging.getLogger(name).setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Session:
    client: Client
    secrets: Mapping[str, str]

    async def tools(self) -> dict[str, str]:
        """Each tool's definition, as JSON. Its annotations are only claims, and are not read."""
        shown = {"description", "input_schema", "output_schema"}
        try:
            listed = await _all_pages(self.client.list_tools, "tools")
        except MCPError as error:
            if error.code != types.METHOD_NOT_FOUND:  # else it has only resources
                raise
            listed = []
        return {
            tool.name: launch.without(self.secrets, compact(tool.model_dump(include=shown)))
            for tool in listed
        }

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """Sent once: `Client.call_tool` would send some calls again."""
        async with self._refusals():
            result = await self.client.session.call_tool(tool, dict(arguments))
        text = self._text(result.content)
        if not text and result.structured_content is not None:
            text = self._bounded(json.dumps(result.structured_content, ensure_ascii=False))
        if result.is_error:
            raise ToolFailed(text)
        return text

    async def resources(self) -> tuple[list[tuple[str, str]], int]:
        """The name and text of the newest few, and how many there are in all."""
        async with self._refusals():
            listed = await _all_pages(self.client.list_resources, "resources")
        listed.sort(key=lambda r: getattr(r.annotations, "last_modified", None) or "", reverse=True)
        found = []
        for resource in listed[:MOST_RESOURCES]:
            try:
                async with self._refusals():
                    text = self._text((await self.client.read_resource(resource.uri)).contents)
            except ToolFailed:
                text = "(It could not be read.)"
            found.append((one_line(self._bounded(resource.title or resource.name), 100), text))
        return found, len(listed)

    @asynccontextmanager
    async def _refusals(self) -> AsyncIterator[None]:
        """An error in answer to one request leaves the connection sound."""
        try:
            yield
        except (ConnectionClosedError, SessionNotFoundError):
            raise
        except MCPError as error:
            raise ToolFailed(self._bounded(error.message)) from None
        except (ValidationError, RuntimeError):  # RuntimeError: it wants input from the house
            raise ToolFailed("(an answer of a kind that the house does not take)") from None

    def _text(self, parts: Sequence[Any]) -> str:
        parts = [getattr(part, "resource", part) for part in parts]
        return self._bounded("\n\n".join(map(_text_of, parts)))

    def _bounded(self, text: str) -> str:
        text = launch.without(self.secrets, text).strip()
        cut = f"\n(That is the first {MOST_CHARACTERS:,} of {len(text):,} characters.)"
        return printable(text[:MOST_CHARACTERS]) + cut * (len(text) > MOST_CHARACTERS)


@asynccontextmanager
async def connected(home: Home, section: McpSettings, fail: Fail) -> AsyncIterator[Session]:
    """The house offers the server nothing: no model, no folders, no person to ask."""
    given = launch.variables(home, section)
    if section.url:
        transport = over_http(section.url, section.key_env and home.secret(section.key_env), fail)
    else:
        command, folder = launch.command(home, section), home.resolve(section.folder)
        transport = over_stdio(command, given, folder, fail)
    us = types.Implementation(name="ajar", version=metadata.version("ajar"))
    async with Client(transport, client_info=us, cache=None, validate_tool_results=False) as client:
        yield Session(client, launch.secrets(home, section))


def explained(error: BaseException) -> Down:
    while inner := error.exceptions[0] if isinstance(error, ExceptionGroup) else None:
        error = inner
    if isinstance(error, ConnectionClosedError) and error.__cause__:
        error = error.__cause__
    detail = f"{str(error).rstrip('.') or type(error).__name__}."
    match error:
        case Down():
            return error
        case httpx2.ConnectError():
            return Down("It cannot be reached.", detail)
        case httpx2.HTTPError() | ConnectionClosedError() | SessionNotFoundError():
            return Down("The connection to it was lost.", detail)
        case MCPError() | ValidationError():
            return Down("It does not answer as an MCP server should.", detail)
    return Down("It could not be started.", detail)


async def _all_pages(request: Any, field: str) -> list[Any]:
    found, cursor = [], None
    for _ in range(MOST_PAGES):
        page = await request(cursor=cursor)
        found += getattr(page, field)
        if not (cursor := page.next_cursor):
            break
    return found


def _text_of(part: Any) -> str:
    if isinstance(part, types.ResourceLink):
        return f"{part.name}: {part.uri}"
    if (text := getattr(part, "text", None)) is None:
        return f"({one_line(part.mime_type or 'a file', 60)}, which is not text)"
    return str(text)
