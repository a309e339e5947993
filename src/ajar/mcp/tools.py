"""A server's listed tools, as tools of the residents that are named for it."""

from functools import partial

from ajar.engines.tools import ToolSchema, compact
from ajar.house.audit import record
from ajar.house.errors import AjarError
from ajar.house.prompts.prompt import note
from ajar.house.settings.mcp import offered_as
from ajar.mcp import cards, schemas
from ajar.mcp.launch import Down
from ajar.mcp.server import Changed, Server, Unanswered
from ajar.residents.resident import Resident
from ajar.residents.tools.tool import Given, Tool, ToolFailed, Use

_ASKED = "It has not run yet. An operator is asked, and a later wake will tell you what came of it."


def of(server: Server) -> list[Tool]:
    """None counts as only reading, whatever it claims: her arguments leave the house."""
    return [
        Tool(
            offered_as(server.name, tool),
            partial(_schema, server, tool),
            partial(_run, server, tool),
            added=True,
        )
        for tool in server.section.offered
    ]


def _schema(server: Server, tool: str, her: Resident) -> ToolSchema | None:
    if her.key not in server.section.residents or tool not in server.accepted:
        return None
    return schemas.shown(server.name, server.section, tool, server.accepted[tool])


async def _run(server: Server, tool: str, use: Use, written: str) -> Given:
    if (schema := _schema(server, tool, use.her)) is None:
        raise Changed
    given = schemas.checked(schema, written) | schemas.fixed(server.section, server.accepted[tool])
    if tool in server.section.ask:
        async with use.commit() as tx:
            await cards.ask(tx, use, server.name, tool, given)
        return note(_ASKED)
    event, result = "failed", "(interrupted)"
    try:
        result = await server.call(tool, given)
        event = "answered"
        return result
    except AjarError as error:
        result = error.said if isinstance(error, ToolFailed) else str(error)
        if isinstance(error, Down):
            ran = "may or may not have run" if isinstance(error, Unanswered) else "was not run"
            raise AjarError(f"The tool's server failed, and your call {ran}. {error}") from None
        raise
    finally:
        async with use.her.db.write() as tx:
            facts = {"event": event, "tool": schema.name, "wake": use.wake.id}
            body = {"arguments": compact(given), "result": result}
            await record.append(tx, record.Kind.TOOL, use.her.name, facts, body=body)
