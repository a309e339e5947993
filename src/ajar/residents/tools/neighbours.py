"""Tools for reading the council, and for writing to it or to another resident."""

from ajar.house.clock import spoken
from ajar.house.errors import AjarError
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.residents import COUNCIL
from ajar.residents import memory, plaza, wakes
from ajar.residents.tools.tool import Text, Use, tool

CYCLES = 3


@tool(reads=True, offered=lambda her: COUNCIL in her.section.may_read)
async def read_cycles(use: Use) -> list[Block]:
    name = use.her.settings.council.name
    async with use.commit() as tx:
        await memory.log_reading(tx, use.her.name, name, "cycles")
        cycles = await use.her.council.cycles(tx, CYCLES)
    blocks = [
        Block(
            WritePath.TOOL_RESULT,
            f"cycle {cycle.id}",
            f"{cycle.seed}\n{cycle.answer}",
            f"{name}'s question and answer in cycle {cycle.id}, {spoken(cycle.at)}:",
            "quoted",
        )
        for cycle in cycles
    ]
    if not blocks:
        return [note(f"{name} has finished no cycle yet.")]
    # Her cycles are in the first person, and a small model would carry on in it.
    whose = use.space.whole(use.her.frame("after_cycles"))
    return [*use.space.listed(*blocks), *whose]


@tool()
async def write_letter(use: Use, text: Text) -> Block:
    return await _post(use, COUNCIL, text)


@tool(to=lambda her: her.others({COUNCIL, *her.settings.residents}))
async def post_on_plaza(use: Use, to: str, text: Text) -> Block:
    return await _post(use, to, text)


@tool()
async def draft_offer(use: Use, quote: Text, question: Text) -> Block:
    async with use.commit() as tx:
        if await wakes.heard_member(tx, use.wake):
            # An offer may become her seed, which every prompt holds and is trained on.
            raise AjarError("No offer can be drafted in a wake that has read members' messages.")
        if why := await use.her.council.offer(tx, use.her.name, quote, question):
            # Not raised: the record of the withholding must stay.
            return Block(WritePath.TOOL_RESULT, "offers", f"The draft is withheld: {why}.")
    return note("It is offered. She may take it or leave it.")


async def _post(use: Use, to: str, text: str) -> Block:
    async with use.commit() as tx:
        await plaza.post(tx, use.her.settings, use.wake, to, text)
    if to == COUNCIL:
        return note("Your letter is stored, sealed. If she replies, a later wake brings it.")
    return note("It is on the plaza.")
