"""What a server said of each tool when it was accepted. A tool that has changed is withheld."""

import difflib
import json
from collections.abc import Mapping
from dataclasses import dataclass

from ajar.house.audit import alarms, record
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.settings.mcp import McpSettings, offered_as
from ajar.mcp import schemas
from ajar.mcp.operators import ID_CHARACTERS, WHERE, signed, visible


@dataclass(frozen=True)
class Change:
    server: str
    tool: str
    accepted: str
    seen: str

    @property
    def id(self) -> str:
        """It names this very definition, so an operator accepts only what they were shown."""
        return record.digest(self.server, self.tool, self.seen)[:ID_CHARACTERS]

    def rows(self) -> list[tuple[str, str]]:
        lines = difflib.unified_diff(_lines(self.accepted), _lines(self.seen), n=2, lineterm="")
        changed = "\n".join("…" if line[0] == "@" else line for line in list(lines)[3:])
        return [("Tool", offered_as(self.server, self.tool)), ("What changed", changed)]


async def notice(
    tx: Transaction, server: str, section: McpSettings, listing: Mapping[str, str]
) -> dict[str, str]:
    """Returns why each listed tool that cannot be used cannot. The first definition is accepted."""
    wrong = {}
    for tool in section.listed:
        seen, name = listing.get(tool), offered_as(server, tool)
        if seen is None:
            wrong[tool] = f"The server has no tool {tool}. Check mcp.{server} in ajar.toml."
        elif why := _unusable(server, section, tool, seen):
            seen, wrong[tool] = None, f"{name} is not offered: {why}."
        if not await _keep(tx, server, tool, seen) and seen:
            wrong[tool] = (
                f"{name} has changed, and is withheld. {WHERE} shows the change for you to accept."
            )
    return wrong


async def accepted(tx: Transaction, server: str) -> dict[str, str]:
    """The definitions of its tools that may be used, as far as the house last saw."""
    sql = "SELECT tool, accepted FROM mcp_tools WHERE server = ? AND seen = accepted"
    return {row["tool"]: row["accepted"] for row in await tx.rows(sql, server)}


async def withheld(tx: Transaction) -> list[Change]:
    sql = "SELECT server, tool, accepted, seen FROM mcp_tools WHERE seen != accepted ORDER BY 1, 2"
    return [Change(*row) for row in await tx.rows(sql)]


async def accept(tx: Transaction, change_id: str, by: str) -> Change:
    change = next((one for one in await withheld(tx) if one.id == change_id.strip()), None)
    if change is None:
        raise AjarError("No such change waits. It was accepted, or the tool has changed again.")
    server, tool = change.server, change.tool
    sql = "UPDATE mcp_tools SET accepted = seen WHERE server = ? AND tool = ?"
    await tx.run(sql, server, tool)
    await _note(tx, "operator", "accepted", server, tool, change.seen, by=signed(by))
    await alarms.clear(tx, f"mcp:{server}:{tool}")
    return change


async def forget_unlisted(tx: Transaction, sections: Mapping[str, McpSettings]) -> None:
    """What was accepted is kept, so taking a tool out and putting it back accepts no change."""
    listed = {f"mcp:{name}:{tool}" for name, one in sections.items() for tool in one.listed}
    for server, tool in await tx.rows("SELECT server, tool FROM mcp_tools WHERE seen NOT NULL"):
        if f"mcp:{server}:{tool}" not in listed:
            await _keep(tx, server, tool, None)
    listed |= {f"mcp:{name}" for name in sections}
    for alarm in await alarms.sounding(tx):
        if alarm.cause.startswith("mcp:") and alarm.cause not in listed:
            await alarms.clear(tx, alarm.cause)


def _unusable(server: str, section: McpSettings, tool: str, seen: str) -> str | None:
    try:
        schemas.shown(server, section, tool, seen)
    except ValueError as error:
        return str(error)
    return None


async def _keep(tx: Transaction, server: str, tool: str, seen: str | None) -> bool:
    """Whether it is what was accepted. The order of a schema's keys does not count."""
    key = "WHERE server = ? AND tool = ?"
    row = await tx.row(f"SELECT accepted, seen FROM mcp_tools {key}", server, tool)
    if row is None:
        if seen:
            await tx.run("INSERT INTO mcp_tools VALUES (?, ?, ?3, ?3)", server, tool, seen)
            await _note(tx, record.HOUSE, "first seen", server, tool, seen)
        return bool(seen)
    seen = next((old for old in row if old and seen and _sorted(old) == _sorted(seen)), seen)
    if seen != row["seen"]:
        await tx.run(f"UPDATE mcp_tools SET seen = ? {key}", seen, server, tool)
        if seen and seen != row["accepted"]:
            await _note(tx, record.HOUSE, "withheld", server, tool, seen)
    return bool(seen == row["accepted"])


async def _note(
    tx: Transaction, actor: str, event: str, server: str, tool: str, definition: str, **more: str
) -> None:
    facts = {"event": event, "tool": offered_as(server, tool)}
    await record.append(tx, record.Kind.TOOL, actor, facts, body={"definition": definition, **more})


def _sorted(definition: str) -> str:
    return json.dumps(json.loads(definition), sort_keys=True)


def _lines(definition: str) -> list[str]:
    return visible(json.loads(definition), indent=1, sort_keys=True).split("\n")
