"""Ends a wake from what the record holds, so that it is the same after a kill as without one."""

from dataclasses import dataclass, replace
from typing import cast

from ajar.house.audit import alarms, calls, record
from ajar.house.audit.calls import INTERRUPTED, Call
from ajar.house.audit.outcomes import Fault, name_of, words_of
from ajar.house.audit.purposes import Purpose
from ajar.house.database import Transaction
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address
from ajar.residents import consults, late_results, memory, plaza, room, schedule, wakes
from ajar.residents.resident import Resident
from ajar.residents.wakes import Ending, ToolStep, Wake

_UNREADABLE = (
    "{}'s wake ended in a tool call that could not be read. If models.{} is on a server, "
    "make it parse tool calls (--jinja in llama-server)."
)


@dataclass(frozen=True)
class Ended:
    wake: Wake
    ending: Ending
    text: str | None
    """Her final text, or all that she said in a consult or in private if a ceiling ended it."""
    steps: list[ToolStep]
    fault: str | None

    @property
    def tools(self) -> list[str]:
        return [step.tool or "unknown" for step in self.steps]

    def summary(self) -> dict[str, object]:
        facts = {"wake": self.wake.id, "outcome": self.ending, "to": self.wake.destination}
        return {"text": self.text or "", "tool_calls": self.tools, **facts}


async def end(resident: Resident, wake: Wake, unfinished: str | None = None) -> Ended:
    """`unfinished` is what she had said along the way, if a ceiling has stopped her."""
    async with resident.db.write() as tx:
        seal = await calls.close(tx, wake.occasion)
        made = await calls.during(tx, wake.occasion)
        last = next((call for call in reversed(made) if call.purpose is Purpose.STEP), None)
        ending = "ceiling" if unfinished is not None else _ending(last)
        text = words_of(last.outcome) if last and ending in ("spoke", "refused") else None
        confidant = await room.confidant(tx, wake.id)
        if unfinished and (confidant or wake.destination == "consult"):
            text = unfinished
        elif unfinished:
            await memory.write(tx, wake, unfinished)
        paused = await resident.council.paused_by(tx) is not None
        if paused and wake.destination == "room":
            wake = replace(wake, destination="journal")
        alarm = f"unparsed:{resident.key}"
        if ending == "unparsed":
            await alarms.sound(tx, alarm, _UNREADABLE.format(resident.name, resident.model.name))
        elif ending not in ("fault", "interrupted"):
            await alarms.clear(tx, alarm)
            await _settle(tx, resident, wake, text, cut_off=ending == "ceiling")
            if not (paused and ending == "spoke"):  # or they wait, since no member gets this answer
                await room.settle(tx, wake.id)
        posted = False
        if text is not None and not (paused and confidant):
            posted = await _deliver(tx, resident, wake, text)
        await wakes.end(tx, wake, ending, text, await room.mark(tx) if posted else None)
        steps = await wakes.steps(tx, wake)
        if text and ending == "refused":
            await resident.refused(tx, wake.id, Purpose.STEP, text)
        facts = {
            "wake": wake.id,
            "cause": wake.cause,
            "outcome": ending,
            "model": resident.model.name,
            "tools": [step.tool or "unknown" for step in steps],
            "posted": posted,
            "seal": seal,
        }
        await record.append(tx, record.Kind.WAKE, resident.name, facts)
    resident.bell.ring()
    fault = last.outcome.cause if last and isinstance(last.outcome, Fault) else None
    return Ended(wake, ending, text, steps, fault)


def _ending(last: Call | None) -> Ending:
    if last is None or last.outcome == INTERRUPTED or last.detail.get("tool_calls"):
        return "interrupted"
    return cast(Ending, name_of(last.outcome))


async def _settle(
    tx: Transaction, resident: Resident, wake: Wake, text: str | None, *, cut_off: bool
) -> None:
    """All that she was shown has now been before a model that answered."""
    for kind, id_ in await wakes.shown(tx, wake):
        match kind:
            case "plaza":
                await plaza.seen(tx, id_)
            case "reminder":
                await schedule.seen(tx, id_)
            case "result":
                await late_results.seen(tx, id_)
            case "consult" | "wire" if cut_off and text is None:
                pass  # a ceiling is not her silence, so the question waits
            case "wire" if await room.confidant(tx, wake.id):
                pass  # her text was for a member, so a later wake answers it
            case "consult":
                await consults.answered(tx, resident.name, id_, text, wake.id)
            case "wire":
                await _answer_wire(tx, resident, wake, id_, text)


async def _answer_wire(
    tx: Transaction, resident: Resident, wake: Wake, transmission: int, text: str | None
) -> None:
    council = resident.council
    if text is not None:
        heard = await wakes.heard_member(tx, wake)
        source = f"{resident.name}, in wake {wake.id}"
        await council.answer(tx, transmission, source, text, from_member=heard)
    elif (waiting := await council.transmission(tx, resident.key)) and waiting[0] == transmission:
        told = f"{resident.name} was shown it, and gave no answer."
        await council.answer(tx, transmission, record.HOUSE, told, from_member=False)


async def _deliver(tx: Transaction, resident: Resident, wake: Wake, text: str) -> bool:
    """Whether it is posted in the room."""
    channel = outbox.shared_room(resident.settings)
    # A heading, a list or a code fence must start its line.
    signed = f"**{resident.name}:**" + (" " if text[0].isalpha() else "\n") + text
    key = room.post_key(resident.key, wake.id)
    if confidant := await room.confidant(tx, wake.id):
        address = Address.of_person(confidant)
        await outbox.queue(tx, key, "wake", resident.name, address, signed)
        return False
    if wake.destination == "room" and channel is not None:
        await outbox.queue(tx, key, "wake", resident.name, channel, signed)
        return True
    if wake.destination != "consult":
        await memory.write(tx, wake, text)
    return False
