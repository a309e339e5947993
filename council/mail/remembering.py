"""Puts before her the earlier exchanges that bear on a letter, word for word and dated."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from ajar.council.mail.life import ago, shortened
from ajar.council.mail.topics import LATELY, SPAN
from ajar.council.nova import Nova
from ajar.engines import encoder
from ajar.house.audit.purposes import OnLetter
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, cost, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted
from ajar.mailbox.letter import Letter
from ajar.mailbox.recall import Said, ends, recall

CHARACTERS = 4100
SHORTEST_BLOCK = len("You wrote:\n> x\n\n")
GLIMPSE = 300
TRIES = 12
"""How many passages may fail to fit before she is given no more."""


@dataclass(frozen=True)
class Recalled:
    blocks: list[Block]
    """Oldest first."""
    whole: bool
    """They are all of the correspondence, and not a selection."""


async def remember(
    nova: Nova, letter: Letter, body: str, tokens: int, characters: int = CHARACTERS
) -> Recalled:
    """Opens transactions of its own."""
    local, limit = nova.settings.council.local, characters // SHORTEST_BLOCK + 1
    ranked = await recall(nova.db, letter, body, encoder.encode, local(nova.db.clock.now()), limit)
    day, price = cache(partial(_day, local)), cache(partial(cost, nova.executive))
    chosen: list[Said] = []
    blocks: list[Block] = []
    for tried, said in enumerate(ranked):
        more = _blocks([*chosen, said], day)
        if sum(len(f"{b}\n\n") for b in more) <= characters and sum(map(price, more)) <= tokens:
            chosen.append(said)
            blocks = more
        elif tried - len(chosen) >= TRIES:
            break
    return Recalled(blocks, len(chosen) == len(ranked))


async def outline(
    tx: Transaction, nova: Nova, letter: Letter, now: float, topic: str
) -> list[Block]:
    """A small model can neither count letters nor tell which of many came first or last."""
    if topic not in (LATELY, SPAN):
        return []
    count, first, last = await ends(tx, letter)
    if not count:
        return []
    day = partial(_day, nova.settings.council.local)
    if topic == SPAN:
        return [
            note(f"They have sent {counted(count, 'letter')} before this one."),
            note(f"The first came {ago(now - first[0].at)}."),
            *_glimpses(first[:-1], f"On {day(first[0].at)} they wrote"),
            note(f"The last came {ago(now - last[0].at)}, on {day(last[0].at)}."),
        ]
    # With a "you" in a lead, she tells the sender that they wrote her reply.
    return [
        *_glimpses(last[:-1], f"The last letter, of {day(last[0].at)}, said"),
        *_glimpses(last[-1:], "The reply to it was"),
    ]


def _glimpses(run: Sequence[Said], lead: str) -> list[Block]:
    return shortened([_quoted(said, said.whole_text, f"{lead}:") for said in run], GLIMPSE)


def _quoted(said: Said, text: str, lead: str) -> Block:
    source = str(OnLetter(said.letter))
    return Block(WritePath.CORRESPONDENCE, source, text.strip(), lead, "quoted", from_member=True)


def _blocks(chosen: Iterable[Said], day: Callable[[float], str]) -> list[Block]:
    """A day is named once, and every character of a lead is one that a memory cannot have."""
    blocks: list[Block] = []
    before: Said | None = None
    for said in _joined(chosen):
        if not said.hers:
            lead = "they wrote"
        else:
            lead = "you replied" if before and before.letter == said.letter else "you wrote"
        if before is None or day(before.at) != day(said.at):
            # She may have answered days later.
            lead = (
                f"to their letter of {day(said.at)} you replied"
                if said.hers
                else (f"on {day(said.at)} {lead}")
            )
        text = said.whole_text[said.start : said.end]
        lead = f"{lead[0].upper()}{lead[1:]}{'' if text == said.whole_text else ', in part'}:"
        blocks.append(_quoted(said, text, lead))
        before = said
    return blocks


def _joined(chosen: Iterable[Said]) -> list[Said]:
    """In order, with passages that follow each other made one."""
    joined: list[Said] = []
    for said in sorted(chosen):
        last = joined[-1] if joined else None
        if last and (last.letter, last.hers, last.end) == (said.letter, said.hers, said.start):
            joined[-1] = replace(last, end=said.end)
        else:
            joined.append(said)
    return joined


def _day(local: Callable[[float], datetime], at: float) -> str:
    return f"{local(at):%-d %B %Y}"
