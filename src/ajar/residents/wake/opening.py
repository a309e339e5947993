"""What a wake begins with. Each part has a share of the context, so it never grows with age."""

from collections.abc import AsyncIterator
from dataclasses import replace

from ajar.engines.engine import size
from ajar.engines.tools import Conversation
from ajar.house.audit import spend
from ajar.house.audit.record import HOUSE
from ajar.house.clock import spoken
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import counted, one_line
from ajar.residents import changes, consults, memory, plaza, room, schedule, wakes
from ajar.residents.resident import Resident
from ajar.residents.space import NOTE_TOKENS, Space
from ajar.residents.tools import toolbox
from ajar.residents.wakes import Shown, Wake

OPENING_SHARE = 0.7
"""Of the context. The rest is for her tools' results and her own words."""
JOURNAL_TOKENS = 150
LEAST = 300
"""Tokens. In a context with less to spare, a wake had better fail than never deliver anything."""


async def opening(tx: Transaction, resident: Resident, wake: Wake, said: str) -> Conversation:
    """What stays the same comes first, where an engine can keep it cached."""
    engine, role, tools = (
        resident.model.engine,
        system(resident.role()),
        toolbox.described(resident),
    )
    news = await _news(tx, resident, wake)

    def conversation(*blocks: Block, wire: bool) -> Conversation:
        closing = resident.frame(
            "closing",
            destination=wake.destination,
            has_room=resident.settings.discord.shared_channel_id is not None,
            wire=wire,
            said=bool(said),
        )
        return Conversation((role, user(*blocks, closing)), tools)

    fixed = size(engine, conversation(news, wire=True).as_prompt())
    space = Space(engine, max(int(engine.context * OPENING_SHARE) - fixed - NOTE_TOKENS, LEAST))
    state = await _state(tx, resident, space)
    spoken_to = Block(WritePath.OPERATOR_WORDS, "operator", said, "An operator says:", "quoted")
    operator = space.fitted(spoken_to) if said else []
    arrived, shown = await _deliver(tx, resident, wake, space)
    await wakes.show(tx, wake, shown)
    journal = await _last_entry(tx, resident, space)
    wire = any(kind == "wire" for kind, _ in shown)
    return conversation(*state, *journal, news, *arrived, *operator, wire=wire)


async def steps_left(tx: Transaction, resident: Resident) -> int:
    """Today's."""
    return max(resident.section.daily_steps - await wakes.steps_today(tx, resident.key), 0)


async def _news(tx: Transaction, resident: Resident, wake: Wake) -> Block:
    key, settings, model = resident.key, resident.settings, resident.model
    last = await wakes.before(tx, wake)
    dollars = model.settings.daily_dollars - await spend.today(tx, model.name)
    today = await steps_left(tx, resident)
    cycles = wake.cycle - (last.cycle if last else 0)
    text = resident.templates(
        "news",
        now=spoken(wake.at),
        last=last and spoken(last.at),
        cycles=counted(cycles, "cycle"),
        readable=cycles > 0 and COUNCIL in resident.section.may_read,
        spoken=counted(wake.room_mark - (last.room_mark if last else 0), "message"),
        waiting=await room.waiting_for(tx, key),
        steps=today,
        steps_now=min(today, resident.section.steps_per_wake),
        messages=await plaza.left_today(tx, settings, key),
        extra_wakes=await schedule.extras_left(tx, settings, key, tx.now),
        dollars=model.settings.prices and f"{max(dollars, 0):.2f}",
        change=await changes.last(tx, key),
    )
    return Block(WritePath.RESIDENT_NEWS, HOUSE, text)


async def _state(tx: Transaction, resident: Resident, space: Space) -> list[Block]:
    kept = await memory.state(tx, resident.key)
    if kept is None:
        return []
    path, lead = WritePath.RESIDENT_STATE, "Your state, as you left it:"
    block = Block(path, resident.name, kept.text, lead, "quoted", kept.from_member)
    return space.fitted(block, space.tokens // 2)


async def _last_entry(tx: Transaction, resident: Resident, space: Space) -> list[Block]:
    for kept in await memory.latest(tx, resident.key, 1):
        path, lead = WritePath.RESIDENT_JOURNAL, f"Your last journal entry, {spoken(kept.at)}:"
        block = Block(path, resident.name, kept.text, lead, "quoted", kept.from_member)
        return space.fitted(block, max(JOURNAL_TOKENS, space.engine.context // 40))
    return []


async def _deliver(
    tx: Transaction, resident: Resident, wake: Wake, space: Space
) -> tuple[list[Block], list[Shown]]:
    """Whole items while they fit. Only the first is ever cut: the rest can wait for a wake."""
    blocks: list[Block] = []
    shown: list[Shown] = []
    async for item, (*context, last) in _arrivals(tx, resident, wake):
        fitted = space.whole(*context, last)
        if not fitted and not shown:
            context = space.whole(*context)
            fitted = (start := space.fitted(last)) and [*context, *start]
        if not fitted:
            return [*blocks, note("(More has come for you. It waits for your next wake.)")], shown
        blocks += fitted
        shown.append(item)
    return blocks, shown


async def _arrivals(
    tx: Transaction, resident: Resident, wake: Wake
) -> AsyncIterator[tuple[Shown, list[Block]]]:
    key, name_of = resident.key, resident.settings.name_of
    if wake.destination == "consult":
        asked = (await consults.waiting_for(tx, key))[0]
        lead = resident.templates("consult", about=consults.in_words(asked.about))
        block = Block(WritePath.OPERATOR_WORDS, f"operator {asked.by}", asked.evidence, lead)
        yield ("consult", asked.id), [replace(block, form="quoted")]
        return
    council = name_of(COUNCIL)
    if sent := await resident.council.transmission(tx, key):
        yield ("wire", sent[0]), [_message(council, sent[1], "sends you this on the wire")]
    for due in await schedule.reminders(tx, key):
        path, lead = WritePath.RESIDENT_REMINDER, "You scheduled a wake, with this note:"
        block = Block(path, resident.name, due.note, lead, "quoted", due.from_member)
        yield ("reminder", due.id), [block]
    for back in await plaza.returned(tx, key):
        letter, heard = back.letter, back.letter.from_member
        hers = _message(resident.name, one_line(letter.text, 100), "", heard)
        fate = note(f"{council} set it down without a reply.")
        if back.withdrawn:
            fate = note(f"An operator withdrew it before {council} had answered.")
        elif back.reply is not None:
            fate = _message(council, back.reply, "replies", heard)
        yield ("plaza", letter.id), [replace(hers, lead=f"You wrote to {council}:"), fate]
    for said in await plaza.unseen(tx, key):
        block = _message(name_of(said.sender), said.text, "says on the plaza", said.from_member)
        yield ("plaza", said.id), [block]


def _message(sender: str, text: str, does: str, from_member: bool = False) -> Block:
    lead = f"{sender} {does}:"
    return Block(WritePath.RESIDENT_MESSAGE, sender, text, lead, "quoted", from_member)
