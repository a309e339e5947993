"""The deep cycle: voices, integrators, the weaver, and the executive who answers the seed."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from ajar.council import seed, wire
from ajar.council.cycle import cycles
from ajar.council.cycle.cycles import Answered
from ajar.council.diary import asking
from ajar.council.nova import AS_SET, COOLER, Nova
from ajar.council.oversight import figures, refusals
from ajar.council.seats import (
    EXECUTIVE,
    INTEGRATORS,
    SEATS,
    TRIANGLES,
    VOICES,
    WEAVER,
    integrator_of,
)
from ajar.council.turn import opened
from ajar.council.turn.opened import Opened
from ajar.engines.engine import Sampling
from ajar.engines.fitting import fitted, room_beside, shared
from ajar.house.audit import calls, record
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import Outcome, Spoke, name_of, words_of
from ajar.house.audit.purposes import Purpose
from ajar.house.privacy import forgetting
from ajar.house.prompts.prompt import Block, Prompt, assistant, note, system, user
from ajar.house.prompts.write_paths import WritePath

EARLIER = 5
"""The cycles whose answers and seeds count against repeats."""


@dataclass(frozen=True)
class Brief:
    """All that reaches a cycle from outside it."""

    seed: Block
    earlier: list[Answered]
    """Her last cycles, newest first. Of these, only the newest answer is in any prompt."""
    opened: list[Opened]
    transmission: Block | None


async def deep_cycle(nova: Nova, between_stages: Callable[[], Awaitable[None]]) -> int:
    cycle, brief, erasures = await _begin(nova)

    async def ask(seat: str, purpose: Purpose, prompt: Prompt, how: Sampling = AS_SET) -> Outcome:
        if await _is_overtaken(nova, cycle, erasures):
            return calls.INTERRUPTED
        return await nova.speak(Question(cycle, seat, purpose, prompt), how)

    async def stage(prompts: Mapping[str, Prompt], purpose: Purpose) -> dict[str, Outcome]:
        async with asyncio.TaskGroup() as group:
            asked = {
                seat: group.create_task(ask(seat, purpose, prompt))
                for seat, prompt in prompts.items()
            }
        return {seat: task.result() for seat, task in asked.items()}

    voices = await stage({v: seat_prompt(nova, v, brief, {}) for v in VOICES}, Purpose.VOICE)
    await between_stages()
    hearing = {integrator_of(t): {v: voices[v] for v in own} for t, own in TRIANGLES.items()}
    integrations = await stage(
        {seat: seat_prompt(nova, seat, brief, hearing[seat]) for seat in INTEGRATORS},
        Purpose.INTEGRATION,
    )
    await between_stages()
    weave = await stage({WEAVER: seat_prompt(nova, WEAVER, brief, integrations)}, Purpose.WEAVE)
    await between_stages()
    asked = seat_prompt(nova, EXECUTIVE, brief, weave)
    answers = tuple(earlier.answer for earlier in brief.earlier)
    answer = await ask(EXECUTIVE, Purpose.ANSWER, asked, Sampling(unlike=answers))
    if (words := words_of(answer)) is not None:
        seeds = Sampling(unlike=(brief.seed.text, *(earlier.seed for earlier in brief.earlier)))
        await ask(EXECUTIVE, Purpose.SEED, _seed_prompt(nova, asked, words), seeds)
        if page := await asking.question(nova, words):
            await ask(EXECUTIVE, Purpose.DIARY, page, replace(COOLER, unlike=(words,)))
    await end_cycle(nova, cycle.number)
    return cycle.number


def seat_prompt(nova: Nova, seat: str, brief: Brief, heard: Mapping[str, Outcome]) -> Prompt:
    """The seat's own role comes last, so that all before it is read once for the whole stage."""
    engine = nova.seats[seat].engine
    asked = fitted(engine, brief.seed, engine.context // 12)
    given = list(asked)
    if seat in VOICES and brief.earlier:  # the executive would copy it into her new answer
        given += fitted(engine, brief.earlier[0].conclusion, engine.context // 16)
    if seat in (*VOICES, EXECUTIVE):
        given += opened.within(engine, brief.opened, engine.context // 4)
    if seat in VOICES and brief.transmission:
        given += fitted(engine, brief.transmission, engine.context // 6)
    if given != asked:  # or it answers what it read last
        given += [replace(asked[0], lead="The question for this cycle, again:"), *asked[1:]]
    opening = system(nova.role("council"))
    role = [nova.role(f"roles/{seat}"), *([nova.role("speak")] if seat in VOICES else [])]
    room = room_beside(engine, (opening, user(*given, *role)))
    # The executive's answer and her next seed must both fit after this.
    room -= engine.context // 8 if seat == EXECUTIVE else 0
    speeches = shared(engine, [_speech(*said) for said in heard.items()], room)
    return opening, user(*given, *speeches, *role)


def _speech(seat: str, outcome: Outcome) -> Block:
    """Unnamed, or "the weaver's example" ends up in what members read."""
    if (words := words_of(outcome)) is None:
        return note(f"The {seat.replace('_', ' ')} is absent from this cycle.")
    return Block(WritePath.COUNCIL, seat, words, "One answer:", "quoted")


def _seed_prompt(nova: Nova, asked: Prompt, answer: str) -> Prompt:
    ask, engine = user(nova.frame("next_seed")), nova.executive
    room = room_beside(engine, (*asked, ask)) + engine.context // 8
    said = fitted(engine, Block(WritePath.COUNCIL, EXECUTIVE, answer), room)
    return (*asked, assistant(*said), ask)


async def _begin(nova: Nova) -> tuple[Occasion, Brief, int]:
    """Also returns how many people have been forgotten."""
    async with nova.db.write() as tx:
        her_seed = await seed.planted(tx, nova.settings)
        earlier = await cycles.answered(tx, EARLIER)
        items = await opened.since_last_cycle(tx)
        sent = await wire.unanswered(tx, "council")
        begun = cycles.Begun(her_seed.id, items[0].id if items else 0, sent.id if sent else None)
        cycle = Occasion("cycle", await cycles.begin(tx, begun))
        erasures = await forgetting.carried_out(tx)
    lead = "The executive sent the council this message, and waits for its answer:"
    block = Block(WritePath.TRANSMISSION, EXECUTIVE, sent.text, lead, "quoted") if sent else None
    return cycle, Brief(her_seed.block, earlier, items, block), erasures


async def _is_overtaken(nova: Nova, cycle: Occasion, erasures: int) -> bool:
    """What a cycle holds in memory may have been erased since, and must not be stored again."""
    async with nova.db.read() as tx:
        ended = cycle.number not in await cycles.unended(tx)
        return ended or await forgetting.carried_out(tx) > erasures


async def end_cycle(nova: Nova, number: int) -> None:
    """All of a cycle's effects, from what is stored of it, in one transaction, and only once."""
    cycle = Occasion("cycle", number)
    async with nova.db.write() as tx:
        if number not in await cycles.unended(tx):
            return
        seal = await calls.close(tx, cycle)
        made = await calls.during(tx, cycle)
        begun = await cycles.how_begun(tx, number)
        said = {call.purpose: call.outcome for call in made}
        answer, written = said.get(Purpose.ANSWER, calls.INTERRUPTED), said.get(Purpose.SEED)
        # A seed that was forced or taken during the cycle has not had its own cycle yet.
        replaced = (await seed.current(tx, nova.settings)).id != begun.seed
        if isinstance(written, Spoke) and not replaced:
            await seed.plant(tx, written.text, WritePath.SEED, EXECUTIVE)
        if words_of(answer) is not None:
            await opened.forget_up_to(tx, begun.opened_to)
        if begun.transmission and (weave := words_of(said.get(Purpose.WEAVE, calls.INTERRUPTED))):
            await wire.answer(tx, begun.transmission, WEAVER, weave)
        await cycles.end(tx, number, name_of(answer), words_of(answer))
        await refusals.log(tx, nova.name, cycle, made)
        await asking.settle(tx, nova, number, made)
        await figures.flag_invented(tx, number, made)
        spoke = {call.seat for call in made if words_of(call.outcome)}
        facts = {
            "cycle": number,
            "outcome": name_of(answer),
            "absent": [seat for seat in SEATS if seat not in spoke],
            "cut": [call.seat for call in made if "cut" in call.detail],
            "new_seed": isinstance(written, Spoke) and not replaced,
            "seal": seal,
        }
        await record.append(tx, record.Kind.CYCLE, nova.name, facts)
    nova.bell.ring()
