"""What a wake begins with. Each part has a share of the context, so it never grows with age."""

from collections.abc import AsyncIterator
from dataclasses import replace

from ajar.engines.engine import size
from ajar.engines.fitting import NOTE_TOKENS, Space
from ajar.engines.tools import Conversation
from ajar.house.audit import spend
from ajar.house.audit.record import HOUSE
from ajar.house.clock import spoken
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import counted, one_line
from ajar.residents import changes, consults, late_results, memory, plaza, room, schedule, wakes
from ajar.residents.resident import Resident
from ajar.residents.tools import toolbox
from ajar.residents.wakes import Shown, Wake

OPENING_SHARE = 0.7
"""Of the context. The rest is for her tools' results and her own words."""
TOOLS_SHARE = 0.55
JOURNAL_TOKENS = 180
LEAST = 300
"""Tokens. In a context with less to spare, a wake had better fail than never deliver anything."""


async def opening(tx: Transaction, resident: Resident, wake: Wake, said: str) -> Conversation:
    """What stays the same comes first, where an engine can keep it cached."""
    engine, role = resident.model.engine, system(resident.role())
    tools = await toolbox.offered(tx, resident, int(engine.context * TOOLS_SHARE))
    news = await _news(tx, resident, wake, asked=bool(said) or wake.destination == "consult")
    has_room = resident.settings.discord.shared_channel_id is not None
    told = {"destination": wake.destination, "has_room": has_room, "said": bool(said)}
    bare = Conversation((role, user(news, resident.frame("closing", wire=True, **told))), tools)
    free = int(engine.context * OPENING_SHARE) - size(engine, bare.as_prompt()) - NOTE_TOKENS
    space, state, journal = Space(engine, max(free, LEAST)), [], []
    for kept in await memory.latest(tx, resident.key, 1, "states"):
        block = kept.quoted(WritePath.RESIDENT_STATE, resident.name, "Your state, as you left it:")
        state = space.fitted(block, space.tokens // 2)
    spoken_to = Block(WritePath.OPERATOR_WORDS, "operator", said, "An operator says:", "quoted")
    operator = space.fitted(spoken_to) if said else []
    arrived, shown = await _deliver(tx, resident, wake, space)
    await wakes.show(tx, wake, shown)
    for kept in await memory.latest(tx, resident.key, 1):
        lead = f"Your last journal entry, {spoken(kept.at)}:"
        block = kept.quoted(WritePath.RESIDENT_JOURNAL, resident.name, lead)
        journal = space.fitted(block, max(JOURNAL_TOKENS, engine.context // 40))
    closing = resident.frame("closing", wire=any(kind == "wire" for kind, _ in shown), **told)
    return Conversation((role, user(*state, *journal, news, *arrived, *operator, closing)), tools)


async def _news(tx: Transaction, resident: Resident, wake: Wake, *, asked: bool) -> Block:
    key, settings, model = resident.key, resident.settings, resident.model
    last = await wakes.before(tx, wake)
    dollars = model.settings.daily_dollars - await spend.today(tx, model.name)
    today = await wakes.steps_left(tx, key, resident.section.daily_steps)
    cycles = wake.cycle - (last.cycle if last else 0)
    text = resident.templates(
        "news",
        now=spoken(wake.at),
        last=last and spoken(last.at),
        cycles=counted(cycles, "cycle"),
        readable=cycles > 0 and COUNCIL in resident.section.may_read,
        spoken=counted(wake.room_mark - (last.room_mark if last else 0), "message"),
        waiting=await room.waiting_for(tx, key),
        asked=asked,
        steps=today,
        steps_now=min(today, resident.section.steps_per_wake),
        messages=await plaza.left_today(tx, settings, key),
        extra_wakes=await schedule.extras_left(tx, settings, key, tx.now),
        dollars=model.settings.prices and f"{max(dollars, 0):.2f}",
        change=await changes.last(tx, key),
    )
    return Block(WritePath.RESIDENT_NEWS, HOUSE, text)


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
        path, source = WritePath.OPERATOR_WORDS, f"operator {asked.by}"
        yield ("consult", asked.id), [Block(path, source, asked.evidence, lead, "quoted")]
        return
    council, path = name_of(COUNCIL), WritePath.RESIDENT_MESSAGE
    if sent := await resident.council.transmission(tx, key):
        lead = f"{council} sends you this on the wire:"
        yield ("wire", sent[0]), [Block(path, council, sent[1], lead, "quoted")]
    for due in await schedule.reminders(tx, key):
        lead = "You scheduled a wake, with this note:"
        yield ("reminder", due.id), [due.quoted(WritePath.RESIDENT_REMINDER, resident.name, lead)]
    for late in await late_results.unseen(tx, key):
        yield ("result", late.id), [late.block()]
    for letter, state, reply in await plaza.returned(tx, key):
        hers = letter.quoted(path, resident.name, f"You wrote to {council}:")
        fate = note(f"{council} set it down without a reply.")
        if state == "withdrawn":
            fate = note(f"An operator withdrew it before {council} had answered.")
        elif reply is not None:
            fate = replace(hers, source=council, text=reply, lead=f"{council} replies:")
        yield ("plaza", letter.id), [replace(hers, text=one_line(letter.text, 100)), fate]
    for said in await plaza.unseen(tx, key):
        sender = name_of(said.resident)
        yield ("plaza", said.id), [said.quoted(path, sender, f"{sender} says on the plaza:")]
