"""The tool that adds to the house's shared lines."""

import asyncio

from ajar.house.prompts.prompt import Block, note
from ajar.residents import wakes
from ajar.residents.tools.tool import Text, Use, tool
from ajar.senses import culture


@tool()
async def add_culture_line(use: Use, line: Text) -> Block:
    async with use.her.db.read() as tx:
        heard = await wakes.heard_member(tx, use.wake)
    await asyncio.to_thread(culture.add, use.her.home, use.her.name, line, from_member=heard)
    return note("The line is added.")
