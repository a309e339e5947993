"""One wake: she is shown where things stand, uses what tools she likes, and says what she likes."""

import re
from dataclasses import replace
from functools import partial

import filelock

from ajar.engines import caller
from ajar.engines.caller import Reading, spoken_part
from ajar.engines.engine import MESSAGE_TOKENS, Answer, size
from ajar.engines.tools import OPENS, Conversation, Round, Step
from ajar.house.audit.calls import Question
from ajar.house.audit.outcomes import Refused, Silent, Spoke, Unparsed
from ajar.house.audit.purposes import Purpose
from ajar.house.database import Transaction
from ajar.house.privacy import forgetting
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.residents import consults, loop_watch, room, schedule, wakes
from ajar.residents.resident import Resident
from ajar.residents.space import NOTE_TOKENS, Space
from ajar.residents.tools import toolbox
from ajar.residents.tools.builtin import Use
from ajar.residents.wake.ending import Ended, end
from ajar.residents.wake.opening import opening, steps_left
from ajar.residents.wakes import Cause, Destination, Wake

RESULT_TOKENS = MESSAGE_TOKENS + NOTE_TOKENS
"""Kept free for each call, for a short result or an error."""

# What a server leaves in the text when it does not parse its model's calls.
_STRAY_CALL = re.compile(
    rf"{OPENS}|\[TOOL_CALLS\]|\A[`\w]*\s*\[?\s*\{{\s*[\"']name[\"']\s*:.*(arguments|parameters)",
    re.DOTALL,
)


async def wake(resident: Resident, cause: Cause, said: str = "") -> Ended:
    """`said` is what an operator says to her in it."""
    async with _alone(resident):
        await _end_the_unended(resident)
        await forgetting.made_way(resident.db)
        async with resident.db.write() as tx:
            begun = await _begin(tx, resident, cause, said)
        if begun.destination != "consult":
            await loop_watch.watch(resident, begun)
        async with resident.db.write() as tx:
            conversation = await opening(tx, resident, begun, said)
            allowed = min(await steps_left(tx, resident), resident.section.steps_per_wake)
        talk = _Talk(resident, begun, conversation, allowed)
        while await talk.goes_on():
            pass
        return await end(resident, begun, talk.unfinished)


async def recover(resident: Resident) -> None:
    """Ends whatever a kill, a stop or a full disk left open."""
    async with _alone(resident):
        await _end_the_unended(resident)


class _Talk:
    """The steps of one wake. A step's tools are run in the transaction that stores it."""

    def __init__(
        self, resident: Resident, wake: Wake, conversation: Conversation, allowed: int
    ) -> None:
        self._resident = resident
        self._engine = resident.model.engine
        self._wake = wake
        self._conversation = replace(conversation, spent=allowed == 0)
        self._allowed = allowed
        self.unfinished: str | None = None

    async def goes_on(self) -> bool:
        her, before = self._resident, self._conversation
        question = Question(self._wake.occasion, her.name, Purpose.STEP, before.as_prompt())
        ask = partial(her.stepper.step, before)
        await caller.call(her.db, her.model, question, ask, self._read, self._act)
        return self._conversation is not before and self.unfinished is None

    def _read(self, step: Answer) -> Reading:
        assert isinstance(step, Step)
        if step.calls:
            return Spoke(_written(step)), {"tool_calls": len(step.calls)}
        words = spoken_part(step.text)
        if not words:
            return Silent(), {}
        if _STRAY_CALL.search(words):
            return Unparsed(), {}
        return Refused(words) if self._resident.council.refuses(words) else Spoke(words), {}

    async def _act(self, tx: Transaction, step: Answer) -> None:
        assert isinstance(step, Step)
        if not step.calls:
            return
        her, before, context = self._resident, self._conversation, self._engine.context
        warned = self._allowed == 0 and bool(before.rounds)
        heard = await wakes.heard_member(tx, self._wake)
        said = Block(WritePath.RESIDENT_STEP, her.name, _written(step), from_member=heard)
        free = context * 7 // 8 - size(self._engine, before.as_prompt())
        free -= self._engine.count(said.text) + RESULT_TOKENS * (len(step.calls) + 1)
        results = []
        for call in step.calls:
            if self._allowed == 0:
                results.append(toolbox.failure("Not run: you have no tool steps left."))
                continue
            self._allowed -= 1
            space = Space(self._engine, min(free, context // 4))
            results.append(await toolbox.run(Use(her, tx, self._wake, space), call))
            free -= max(space.cost(*results[-1].blocks) - NOTE_TOKENS, 0)
        told = [note("You have no more tool steps in this wake.")] if self._allowed == 0 else []
        if her.model.settings.local:  # given a bare result, a small model loses the thread
            told.append(her.frame("after_tools"))
        results[-1] = replace(results[-1], blocks=(*results[-1].blocks, *told))
        rounds = (*before.rounds, Round(step, said, tuple(results)))
        self._conversation = replace(before, rounds=rounds)
        if warned or size(self._engine, self._conversation.as_prompt()) > context * 15 // 16:
            along_the_way = (spoken_part(done.step.text) for done in rounds)
            self.unfinished = "\n\n".join(dict.fromkeys(filter(None, along_the_way)))


def _written(step: Step) -> str:
    return "\n".join(filter(None, [spoken_part(step.text), *map(str, step.calls)]))


async def _begin(tx: Transaction, resident: Resident, cause: Cause, said: str) -> Wake:
    key, mark = resident.key, await room.mark(tx)
    destination: Destination = "room"
    if not said and await consults.waiting_for(tx, key):
        destination = "consult"
    elif (
        resident.settings.discord.shared_channel_id is None
        or await wakes.unfollowed_today(tx, key, mark) >= resident.section.unfollowed_posts
    ):
        destination = "journal"
    # Each wake must serve something that is due, or one that keeps failing would never stop.
    booked = destination == "consult" and await schedule.ring_for_consult(tx, key)
    hops = 0 if booked else await schedule.ring(tx, key)
    cycle = await resident.council.last_cycle(tx)
    return await wakes.begin(tx, key, cause, hops, destination, cycle, mark)


async def _end_the_unended(resident: Resident) -> None:
    async with resident.db.read() as tx:
        unended = await wakes.unended(tx, resident.key)
    for left_open in unended:
        await end(resident, left_open)


def _alone(resident: Resident) -> filelock.BaseAsyncFileLock:
    """One wake of hers at a time, in any process. Whoever holds it may end what is left open."""
    file = resident.home.wake_lock_file(resident.key)
    # A try never blocks, and one on a thread could take the lock after its wait was cancelled.
    return filelock.AsyncFileLock(file, run_in_executor=False)
