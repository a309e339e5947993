"""A resident's tools. A class's fields are a tool's arguments, and a template describes it."""

import asyncio
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from ajar.house.clock import spoken
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import counted, one_line
from ajar.residents import memory, plaza, schedule, wakes
from ajar.residents.resident import Resident
from ajar.residents.space import NOTE_TOKENS, Space
from ajar.residents.tools import files
from ajar.residents.tools import room as reading
from ajar.residents.wakes import Wake
from ajar.senses import culture

FOUND = 5
CYCLES = 3
WEEK_MINUTES = 7 * 24 * 60

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=16_000)]


@dataclass(frozen=True)
class Use:
    resident: Resident
    tx: Transaction
    wake: Wake
    space: Space
    """What the result may take of her context."""


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    tool: ClassVar[str]
    reads: ClassVar[bool] = False

    @classmethod
    def offered(cls, resident: Resident) -> bool:
        return True

    @classmethod
    def choices(cls, resident: Resident) -> dict[str, list[str]]:
        """The values that some of its arguments are limited to."""
        return {}

    async def run(self, use: Use) -> list[Block]:
        """An `AjarError` goes back to her as a tool error, and undoes what was written."""
        raise NotImplementedError


class UpdateState(Arguments):
    tool = "update_state"
    text: Text

    async def run(self, use: Use) -> list[Block]:
        most = min(use.resident.model.engine.context // 6, 4000)
        if len(self.text) > most:
            raise AjarError(f"Your state may have {most} characters. Your journal has no limit.")
        await memory.update_state(use.tx, use.wake, self.text)
        return [note("Your state is saved.")]


class WriteJournal(Arguments):
    tool = "write_journal"
    text: Text

    async def run(self, use: Use) -> list[Block]:
        await memory.write(use.tx, use.wake, self.text)
        return [note("It is in your journal.")]


class SearchJournal(Arguments):
    tool, reads = "search_journal", True
    query: str

    async def run(self, use: Use) -> list[Block]:
        return await _found(use, use.resident.key, self.query)


class SearchJournalOf(Arguments):
    tool, reads = "search_journal_of", True
    resident: str
    query: str

    @classmethod
    def offered(cls, resident: Resident) -> bool:
        return bool(_readable(resident))

    @classmethod
    def choices(cls, resident: Resident) -> dict[str, list[str]]:
        return {"resident": list(_readable(resident))}

    async def run(self, use: Use) -> list[Block]:
        her = use.resident
        whose = _named(_readable(her), self.resident)
        await memory.log_reading(use.tx, her.name, her.settings.name_of(whose), "journal")
        return await _found(use, whose, self.query)


class ReadRoom(Arguments):
    tool, reads = "read_room", True

    async def run(self, use: Use) -> list[Block]:
        return await reading.read_room(use.tx, use.resident.settings, use.wake, use.space)


class ReadCycles(Arguments):
    tool, reads = "read_cycles", True

    @classmethod
    def offered(cls, resident: Resident) -> bool:
        return COUNCIL in resident.section.may_read

    async def run(self, use: Use) -> list[Block]:
        name = use.resident.settings.council.name
        await memory.log_reading(use.tx, use.resident.name, name, "cycles")
        blocks = [
            Block(
                WritePath.TOOL_RESULT,
                f"cycle {cycle.id}",
                f"{cycle.seed}\n{cycle.answer}",
                f"{name}'s question and answer in cycle {cycle.id}, {spoken(cycle.at)}:",
                "quoted",
            )
            for cycle in await use.resident.council.cycles(use.tx, CYCLES)
        ]
        return _listed(use.space, blocks) or [note(f"{name} has finished no cycle yet.")]


class ReadFile(Arguments):
    tool, reads = "read_file", True
    path: Annotated[str, Field(max_length=1000)]
    start: Annotated[int, Field(ge=0)] = 0

    @classmethod
    def offered(cls, resident: Resident) -> bool:
        return bool(resident.section.folders)

    async def run(self, use: Use) -> list[Block]:
        text = files.read(use.resident.home, use.resident.section.folders, self.path)
        if self.start >= len(text):
            raise AjarError(f"It has only {counted(len(text), 'character')}.")
        # She wrote the path, perhaps with a member's words in view, and a source is never erased.
        block = Block(WritePath.TOOL_RESULT, "a file", text[self.start :], form="quoted")
        part = use.space.start(block) or replace(block, text=block.text[:1])
        end = self.start + len(part.text)
        if end == len(text):
            return [part]
        return [part, note(f"(It has {len(text)} characters. For more, use start={end}.)")]


class WriteLetter(Arguments):
    tool = "write_letter"
    text: Text

    async def run(self, use: Use) -> list[Block]:
        return await _post(use, COUNCIL, self.text)


class PostOnPlaza(Arguments):
    tool = "post_on_plaza"
    to: str
    text: Text

    @classmethod
    def choices(cls, resident: Resident) -> dict[str, list[str]]:
        return {"to": list(_neighbours(resident))}

    async def run(self, use: Use) -> list[Block]:
        return await _post(use, _named(_neighbours(use.resident), self.to), self.text)


class DraftOffer(Arguments):
    tool = "draft_offer"
    quote: Text
    question: Text

    async def run(self, use: Use) -> list[Block]:
        if await wakes.heard_member(use.tx, use.wake):
            # An offer may become her seed, which every prompt holds and is trained on.
            raise AjarError("No offer can be drafted in a wake that has read members' messages.")
        her = use.resident
        if why := await her.council.offer(use.tx, her.name, self.quote, self.question):
            # Not raised: the record of the withholding must stay.
            return [Block(WritePath.TOOL_RESULT, "offers", f"The draft is withheld: {why}.")]
        return [note("It is offered. She may take it or leave it.")]


class AddCultureLine(Arguments):
    tool = "add_culture_line"
    line: Text

    async def run(self, use: Use) -> list[Block]:
        her, heard = use.resident, await wakes.heard_member(use.tx, use.wake)
        await asyncio.to_thread(culture.add, her.home, her.name, self.line, from_member=heard)
        return [note("The line is added.")]


class ScheduleWake(Arguments):
    tool = "schedule_wake"
    minutes: Annotated[int, Field(ge=1, le=WEEK_MINUTES)]
    note: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]

    async def run(self, use: Use) -> list[Block]:
        due = use.tx.now + 60 * self.minutes
        if not await schedule.extras_left(use.tx, use.resident.settings, use.resident.key, due):
            raise AjarError("You have no extra wakes left on that day.")
        await schedule.book_own(use.tx, use.wake, due, self.note)
        return [note(f"You will wake at {spoken(due)}.")]


TOOLS: tuple[type[Arguments], ...] = (
    ReadRoom,
    ReadCycles,
    ReadFile,
    SearchJournal,
    SearchJournalOf,
    WriteJournal,
    UpdateState,
    WriteLetter,
    PostOnPlaza,
    DraftOffer,
    AddCultureLine,
    ScheduleWake,
)


def _readable(resident: Resident) -> dict[str, str]:
    others = [key for key in resident.section.may_read if key not in (COUNCIL, resident.key)]
    return {resident.settings.name_of(key): key for key in others}


def _neighbours(resident: Resident) -> dict[str, str]:
    others = [key for key in (COUNCIL, *resident.settings.residents) if key != resident.key]
    return {resident.settings.name_of(key): key for key in others}


def _named(keys: dict[str, str], wanted: str) -> str:
    for name, key in keys.items():
        if wanted.strip().casefold() in (name.casefold(), key):
            return key
    raise AjarError(f"The name must be one of: {one_line(', '.join(keys), 200)}.")


async def _post(use: Use, to: str, text: str) -> list[Block]:
    await plaza.post(use.tx, use.resident.settings, use.wake, to, text)
    if to == COUNCIL:
        return [note("Your letter is stored, sealed. If she replies, a later wake brings it.")]
    return [note("It is on the plaza.")]


async def _found(use: Use, whose: str, query: str) -> list[Block]:
    name = use.resident.settings.name_of(whose)
    blocks = [
        Block(WritePath.TOOL_RESULT, name, e.text, f"{spoken(e.at)}:", "quoted", e.from_member)
        for e in await memory.search(use.tx, whose, query, FOUND)
    ]
    return _listed(use.space, blocks) or [note("No entry holds those words.")]


def _listed(space: Space, blocks: list[Block]) -> list[Block]:
    """The first may take most of the space, and those that do not fit are counted."""
    listed: list[Block] = []
    space.tokens -= NOTE_TOKENS
    for n, block in enumerate(blocks):
        share = None if n + 1 == len(blocks) else max(space.tokens * 2 // 3, 4 * NOTE_TOKENS)
        fitted = space.fitted(block, share)
        if not fitted:
            return [*listed, note(f"({len(blocks) - n} more do not fit.)")]
        listed += fitted
    return listed
