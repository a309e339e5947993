"""`history`: her own earlier cycles and thoughts. Her mail is no part of it."""

from dataclasses import dataclass

from ajar.council.cycle import cycles
from ajar.council.turn import turns
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database
from ajar.house.text import counted

CYCLES = 3
TURNS = 8


@dataclass(frozen=True)
class History:
    db: Database
    name = "history"
    about = "your own past, what you thought and answered earlier"

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            answered = await cycles.answered(tx, CYCLES)
            past = await turns.latest(tx, TURNS)
        items = [
            Item(
                f"In cycle {c.id} ({spoken(c.at)}) you asked: {c.seed}\nYou answered: {c.answer}",
                key=f"cycle {c.id}",
            )
            for c in answered
        ]
        # The last two are in every turn's prompt already.
        items += [
            Item(turn.thought, key=f"turn {turn.id}", lead=f"In turn {turn.id} you said:")
            for turn in reversed(past[:-2])
            if turn.thought
        ]
        if not items:
            return Empty()
        taste = (
            f"{counted(answered[0].id, 'deep cycle')} so far" if answered else "your first turns"
        )
        return Ready(taste, items)
