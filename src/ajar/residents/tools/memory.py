"""Tools for what a resident keeps: her state, her journal and notes for a later wake."""

from typing import Annotated

from pydantic import Field

from ajar.house.audit.record import HOUSE
from ajar.house.clock import spoken
from ajar.house.errors import AjarError
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.residents import COUNCIL
from ajar.residents import memory, schedule
from ajar.residents.tools.tool import Text, Use, tool

FOUND = 5
Minutes = Annotated[int, Field(ge=1, le=7 * 24 * 60)]


@tool()
async def update_state(use: Use, text: Text) -> Block:
    most = min(use.her.model.engine.context // 6, 4000)
    if len(text) > most:
        raise AjarError(f"Your state may have {most} characters. Your journal has no limit.")
    async with use.commit() as tx:
        await memory.write(tx, use.wake, text, "states")
    return note("Your state is saved.")


@tool()
async def write_journal(use: Use, text: Text) -> Block:
    async with use.commit() as tx:
        await memory.write(tx, use.wake, text)
    return note("It is in your journal.")


@tool(reads=True)
async def search_journal(use: Use, query: str) -> list[Block]:
    return await _found(use, use.her.key, query)


@tool(reads=True, resident=lambda her: her.others(set(her.section.may_read) - {COUNCIL}))
async def search_journal_of(use: Use, resident: str, query: str) -> list[Block]:
    async with use.commit() as tx:
        await memory.log_reading(tx, use.her.name, use.her.settings.name_of(resident), "journal")
    return await _found(use, resident, query)


@tool()
async def schedule_wake(
    use: Use, minutes: Minutes, note: Annotated[Text, Field(max_length=500)]
) -> Block:
    async with use.commit() as tx:
        due = tx.now + 60 * minutes
        await schedule.book_own(tx, use.her.settings, use.wake, due, note)
    return Block(WritePath.FRAME, HOUSE, f"You will wake at {spoken(due)}.")


async def _found(use: Use, whose: str, query: str) -> list[Block]:
    name = use.her.settings.name_of(whose)
    async with use.her.db.read() as tx:
        found = await memory.search(tx, whose, query, FOUND)
    blocks = [kept.quoted(WritePath.TOOL_RESULT, name, f"{spoken(kept.at)}:") for kept in found]
    return use.space.listed(*blocks) or [note("No entry holds those words.")]
