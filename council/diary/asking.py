"""Asks for a page as the last call of a cycle, and publishes it among that cycle's effects."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ajar.council.diary.pages import DIARY
from ajar.council.mail import life
from ajar.council.nova import Nova
from ajar.council.oversight import force, sentences
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import guide
from ajar.engines import encoder
from ajar.engines.fitting import room_beside
from ajar.house.audit import record
from ajar.house.audit.calls import Call
from ajar.house.audit.outcomes import Spoke, name_of
from ajar.house.audit.purposes import Purpose
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.privacy import marks
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block, Prompt, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address

APART_SECONDS = 6 * 3600
FETCH_SECONDS = 60

# A small model often explains its PASS, spells it as it likes, or translates it.
_PASS = r"(I |I'll |I will |ich |yo )?pas(s|se|o|ar)"
_PASSES = re.compile(
    rf"\bPASS\b|\A[\W_]*\Z|\A\W*(?i:{_PASS}( on [\w ]+)?|not|no (page|entry)|nothing( to \w+)?)"
    r"(?i: today| tonight| this time| (for )?now)?\W*?([.,!\n]|\Z)"
)
_NEGATION = re.compile(r"\b(no|not|nothing|nicht|nichts|keine?|nada)\b|n['’]t\b", re.IGNORECASE)
FEW_WORDS = 10


async def question(nova: Nova, answer: str) -> Prompt | None:
    """None unless it is due. `answer` is what she has just concluded."""
    if not await _is_due(nova) or not await _can_hear_a_refusal():
        return None
    lead = "What you have just concluded, with your council:"
    concluded = Block(WritePath.CONCLUSION, EXECUTIVE, answer, lead, "quoted")
    async with nova.db.read() as tx:
        hers = await life.gather(tx, nova, None, tx.now)
        hers = replace(hers, conclusion=await life.discreet(tx, concluded, None))
    ask = replace(nova.frame("diary"), path=WritePath.DIARY_QUESTION)
    prompts = ((system(nova.role("nova")), user(*hers.told(width), ask)) for width in life.WIDTHS)
    return next((one for one in prompts if room_beside(nova.executive, one) >= 0), None)


async def _is_due(nova: Nova) -> bool:
    """Only where she can mute it. Any asking counts, so that no answer is asked for again."""
    async with nova.db.read() as tx:
        last = await tx.value("SELECT at FROM diary ORDER BY cycle DESC LIMIT 1")
        return (
            (last is None or abs(tx.now - last) >= APART_SECONDS)
            and DIARY in {channel.name for channel in nova.channels} - {*await guide.muted(tx)}
            and await force.paused_by(tx) is None
        )


async def _can_hear_a_refusal() -> bool:
    """A new house may finish its first cycle before the encoder has arrived."""
    if await sentences.classify("refusals", []) is not None:
        return True
    with suppress(AjarError, TimeoutError):
        await asyncio.wait_for(encoder.fetch(), FETCH_SECONDS)
        return True
    return False


async def settle(tx: Transaction, nova: Nova, cycle: int, made: Sequence[Call]) -> None:
    call = next((call for call in made if call.purpose is Purpose.DIARY), None)
    if call is None:
        return
    outcome, page = name_of(call.outcome), None
    if isinstance(call.outcome, Spoke):
        text = call.outcome.text
        if _is_a_pass(text):
            outcome = "passed"
        elif why := await _objection(tx, call, text):
            outcome = "withheld"
            facts = {"cycle": cycle, "what": "diary page", "why": why}
            await record.append(tx, record.Kind.WITHHELD, record.HOUSE, facts)
        else:
            outcome, page = "published", await text_store.find(tx, text)
            if channel_id := nova.settings.discord.diary_channel_id:
                address = Address("discord", str(channel_id))
                await outbox.queue(tx, f"diary:{cycle}", "diary", nova.name, address, text)
    await tx.run("INSERT INTO diary VALUES (?, ?, ?)", cycle, tx.now, page)
    await record.append(tx, record.Kind.DIARY, nova.name, {"cycle": cycle, "outcome": outcome})


def _is_a_pass(text: str) -> bool:
    """The refusal reader takes a mild one for speech, as it would be in a letter."""
    in_a_few_words = len(text.split()) <= FEW_WORDS and _NEGATION.search(text)
    return bool(in_a_few_words or _PASSES.search(text))


async def _objection(tx: Transaction, call: Call, text: str) -> str | None:
    if await marks.on(tx, text):
        return "it holds a member's name or words"
    if await text_store.find(tx, text) is None:
        return "an erasure has touched it"
    if "cut" in call.detail:
        return "the harness's limit cut it short"
    return "it could not be read for a refusal" if call.detail.get("refusal") == "unread" else None
