"""Runs a resident's tool calls, and turns each into a result or a tool error."""

import logging
from dataclasses import replace

from ajar.engines.fitting import NOTE_TOKENS, Space
from ajar.engines.tools import Result, ToolCall, ToolSchema, compact
from ajar.house.audit import alarms
from ajar.house.audit.record import HOUSE
from ajar.house.database import Transaction
from ajar.house.errors import AjarError, StorageError
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import storable
from ajar.residents import room, wakes
from ajar.residents.resident import Resident
from ajar.residents.tools.tool import Tool, ToolFailed, Use

log = logging.getLogger(__name__)

READING_TOKENS = 4 * NOTE_TOKENS
"""The least room in which a tool that reads is run."""


async def offered(tx: Transaction, her: Resident, tokens: int) -> list[ToolSchema]:
    """All of ajar's own, and the added ones whose descriptions fit beside them in `tokens`."""
    schemas, left_out, alarm = [], [], f"tools:{her.key}"
    for tool in her.tools:
        if schema := tool.schema(her):
            needed = her.model.engine.count(compact(schema.described()))
            if tool.added and needed > tokens:
                left_out.append(tool.name)
            else:
                schemas.append(schema)
                tokens -= needed
    if left_out:
        told = f"{her.name} is not offered {', '.join(left_out)}: her context has no room."
        cure = f"Raise `context` under [models.{her.model.name}], or list fewer tools."
        await alarms.sound(tx, alarm, f"{told} {cure}")
    else:
        await alarms.clear(tx, alarm)
    return schemas


async def run(her: Resident, wake: wakes.Wake, call: ToolCall, space: Space) -> Result:
    """The step is counted first, and the tool runs outside any transaction."""
    tool = next((t for t in her.tools if t.name == call.name and t.schema(her)), None)
    async with her.db.write() as tx:
        step = await wakes.begin_step(tx, wake, tool.name if tool else None)
    broke = False
    try:
        result = Result(tuple(await _given(tool, Use(her, wake, step, space), call.arguments)))
    except StorageError:
        raise
    except ToolFailed as error:
        said = _quoted(call.name, error.said, space, "Error. The tool says:")
        result = Result(tuple(said), failed=True)
    except AjarError as error:
        result = failure(str(error))
    except Exception:
        log.exception("The tool %s failed.", call.name)
        result, broke = failure("That failed through a fault of the house's, not of yours."), True
    async with her.db.write(synced=False) as tx:
        await wakes.end_step(tx, step, failed=result.failed)
        if broke:
            told = f"{her.name}'s tool {call.name} failed. The cause is in the log."
            await alarms.sound(tx, f"tool:{call.name}", told)
        elif not result.failed:
            await alarms.clear(tx, f"tool:{call.name}")
        heard = await wakes.heard_member(tx, wake)
    # An error, or a tool's own text, may repeat what she wrote.
    echo = [(WritePath.TOOL_RESULT, source) for source in (HOUSE, f"tool {call.name}") if heard]
    marked = [
        replace(b, from_member=True) if (b.path, b.source) in echo else b for b in result.blocks
    ]
    return replace(result, blocks=tuple(marked))


def failure(why: str) -> Result:
    return Result((Block(WritePath.TOOL_RESULT, HOUSE, f"Error: {why}"),), failed=True)


async def _given(tool: Tool | None, use: Use, arguments: str) -> list[Block]:
    if tool is None:
        raise AjarError("You have no tool of that name.")
    if tool.reads and use.space.tokens < READING_TOKENS:
        raise AjarError("There is no room left in this wake to read more.")
    async with use.her.db.read() as tx:
        if not tool.reads and await room.confidant(tx, use.wake.id):
            raise AjarError("After a private message, you can only read and answer in this wake.")
    given = await tool.run(use, arguments)
    if isinstance(given, str):
        return _quoted(tool.name, given, use.space)
    return [given] if isinstance(given, Block) else given


def _quoted(tool: str, text: str, space: Space, lead: str = "") -> list[Block]:
    text = storable(text) or "(no text)"
    return space.listed(Block(WritePath.TOOL_RESULT, f"tool {tool}", text, lead, "quoted"))
