"""Describes a resident's tools to her model, and turns each call into a result or a tool error."""

import logging
from dataclasses import replace

from pydantic import ValidationError

from ajar.engines.tools import Result, Tool, ToolCall
from ajar.house.audit import alarms
from ajar.house.audit.record import HOUSE
from ajar.house.errors import AjarError, StorageError
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import one_line
from ajar.residents import wakes
from ajar.residents.resident import Resident
from ajar.residents.space import NOTE_TOKENS
from ajar.residents.tools.builtin import TOOLS, Arguments, Use
from ajar.residents.wakes import ToolStep

log = logging.getLogger(__name__)

READING_TOKENS = 5 * NOTE_TOKENS
"""The least room in which a tool that reads is run."""


def described(resident: Resident) -> list[Tool]:
    return [
        Tool(name, resident.templates(f"tools/{name}"), _schema(kind, resident))
        for name, kind in _offered(resident).items()
    ]


async def run(use: Use, call: ToolCall) -> Result:
    """Whatever she sent, the step is counted and she gets an answer."""
    kind = _offered(use.resident).get(call.name)
    try:
        async with use.tx.savepoint():
            result = Result(tuple(await _arguments(use, kind, call).run(use)))
    except StorageError:
        raise
    except AjarError as error:
        result = failure(str(error))
    except Exception:
        if not use.tx.is_open:
            raise
        log.exception("The tool %s failed.", call.name)
        told = f"{use.resident.name}'s tool {call.name} failed. The cause is in the log."
        await alarms.sound(use.tx, f"tool:{call.name}", told)
        result = failure("That failed through a fault of the house's, not of yours.")
    else:
        await alarms.clear(use.tx, f"tool:{call.name}")
    await wakes.took(use.tx, use.wake, ToolStep(kind.tool if kind else None, result.failed))
    if await wakes.heard_member(use.tx, use.wake):
        # An error or a verdict may repeat what she wrote.
        marked = [replace(b, from_member=True) if _echoes(b) else b for b in result.blocks]
        return replace(result, blocks=tuple(marked))
    return result


def failure(why: str) -> Result:
    return Result((Block(WritePath.TOOL_RESULT, HOUSE, f"Error: {why}"),), failed=True)


def _echoes(block: Block) -> bool:
    return block.path is WritePath.TOOL_RESULT and block.source == HOUSE


def _offered(resident: Resident) -> dict[str, type[Arguments]]:
    return {kind.tool: kind for kind in TOOLS if kind.offered(resident)}


def _arguments(use: Use, kind: type[Arguments] | None, call: ToolCall) -> Arguments:
    if kind is None:
        raise AjarError("You have no tool of that name.")
    if kind.reads and use.space.tokens < READING_TOKENS:
        raise AjarError("There is no room left in this wake to read more.")
    try:
        return kind.model_validate_json(call.arguments.strip() or "{}")
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
            for problem in error.errors()[:2]
        ]
        raise AjarError(one_line("; ".join(problems), 160)) from None


def _schema(kind: type[Arguments], resident: Resident) -> dict[str, object]:
    """Written out and not left to pydantic, whose titles would be read again in every wake."""
    choices = kind.choices(resident)
    properties = {
        name: {"type": "integer" if field.annotation is int else "string"}
        | ({"enum": choices[name]} if name in choices else {})
        for name, field in kind.model_fields.items()
    }
    required = [name for name, field in kind.model_fields.items() if field.is_required()]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )
