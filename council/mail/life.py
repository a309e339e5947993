"""What a reply's prompt holds of her own life: her seed, conclusion, thoughts and reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ajar.council import seed
from ajar.council.cycle import cycles
from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import opened, turns
from ajar.council.turn.moves import MAILBOX
from ajar.council.turn.thoughts import without_move
from ajar.house.database import Transaction
from ajar.house.privacy import marks
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted, head
from ajar.mailbox.letter import Letter

WIDTHS = (700, 550, 440, 360, 300, 240, 180, 120)
"""The characters that each part may have."""
ITEMS = 6
_IN_THE_OPEN: tuple[Literal["name", "words"], ...] = ("name", "words")
NEVER_TOLD = (MAILBOX, "house")
INWARD = (*NEVER_TOLD, "history", "offers", "doorstep", "wire", "diary")


@dataclass(frozen=True)
class Life:
    seed: Block
    conclusion: Block
    thoughts: list[Block]
    reading: dict[str, list[Block]]
    """By channel, the newest first. One that held only members' words has no blocks."""
    unopened: list[str]

    def told(self, width: int) -> list[Block]:
        """With no part longer than `width`, and a word on whatever is left out."""
        return [*self.thinking(width), *self.concluded(width), *self.read(width)]

    def thinking(self, width: int) -> list[Block]:
        return [*shortened([self.seed], width), *shortened(self.thoughts, width)]

    def concluded(self, width: int) -> list[Block]:
        return shortened([self.conclusion], width * 5 // 4)

    def read(self, width: int) -> list[Block]:
        shown = [name for name, items in self.reading.items() if items][: width // 120]
        each = width * 3 // 2 // max(len(shown), 2)
        blocks = [block for name in shown for block in shortened(self.reading[name], each)]
        gaps = [f"You have not looked at: {', '.join(self.unopened)}."] * bool(self.unopened)
        if rest := [name for name in self.reading if name not in shown]:
            gaps.append(f"You opened {', '.join(rest)}, which is not shown here.")
        else:
            gaps.append("You have read only this." if blocks else "You have read nothing yet.")
        return [note(" ".join(gaps)), *blocks]


async def gather(tx: Transaction, nova: Nova, letter: Letter | None, now: float) -> Life:
    """As the letter's sender may hear it, or with no letter, as anyone may."""
    conclusion = note("Your council has not finished a cycle yet, so you have no conclusion.")
    for last in await cycles.answered(tx, 1):
        lead = f"Your last conclusion, from your council's last cycle, {ago(now - last.at)}:"
        # Given several quoted paragraphs, she passes on the marks between them.
        answer = " ".join(last.answer.split())
        conclusion = Block(WritePath.CONCLUSION, EXECUTIVE, answer, lead, "quoted")
    latest = reversed(await turns.latest(tx))
    # Her moves are long done, and a small model would recite them.
    said = dict.fromkeys(without_move(turn.thought) for turn in latest)
    thoughts = [
        Block(WritePath.THOUGHTS, EXECUTIVE, text, "Your latest thoughts:", "quoted")
        for text in filter(None, said)
    ]
    reading: dict[str, list[Block]] = {}
    # A small model does not know that the news is what `headlines` holds.
    named = {c.name: f"{c.name} ({c.about.partition(',')[0]})" for c in nova.channels}
    for item in await opened.lately(tx):
        if item.channel not in NEVER_TOLD:
            items = reading.setdefault(item.channel, [])
            if not item.block.from_member and len(items) < ITEMS:
                lead = f"You read on {named.get(item.channel, item.channel)}, {ago(now - item.at)}:"
                items.append(await discreet(tx, replace(item.block, lead=lead), letter))
    return Life(
        await discreet(tx, (await seed.current(tx, nova.settings)).block, letter),
        await discreet(tx, conclusion, letter) if conclusion.lead else conclusion,
        [await discreet(tx, thought, letter) for thought in thoughts],
        reading,
        [c.name for c in nova.channels if c.name not in (*INWARD, *reading)],
    )


async def discreet(tx: Transaction, block: Block, letter: Letter | None) -> Block:
    """Less members' names and words, but for what this sender said in the open."""
    theirs = [marks.Mark(letter.sender_id, kind) for kind in _IN_THE_OPEN] if letter else []
    text = await marks.struck(tx, block.text, lambda x: x not in theirs and x.kind != "name")
    return replace(block, text=await marks.struck(tx, text, lambda x: x not in theirs, "someone"))


def shortened(blocks: Sequence[Block], width: int) -> list[Block]:
    """Those that fit whole, or else the start of the first, under its lead. `[…]` marks a cut."""
    if not blocks:
        return []
    first, *others = blocks
    start = head(first.text, lambda text: len(text) <= width)
    if start != first.text:
        return [replace(first, text=f"{start.rstrip()} […]")]
    kept = [first]
    for block in others:
        if sum(len(each.text) for each in (*kept, block)) > width:
            return [*kept, note("[…]")]
        kept.append(replace(block, lead=""))
    return kept


def ago(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{counted(round(seconds / length), unit)} ago"
    return "a minute ago"
