"""`history`: her own earlier cycles and thoughts. Her mail is no part of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ajar.council.cycle import cycles
from ajar.council.turn import turns
from ajar.council.turn.moves import DELIVERING
from ajar.council.turn.turns import Past
from ajar.engines import encoder
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.database import Database, Transaction
from ajar.house.likeness import alike
from ajar.house.prompts import text_store
from ajar.house.search.index import Index
from ajar.house.search.ranking import Query, search
from ajar.house.settings.council import CouncilSettings
from ajar.house.text import counted

INDEX = Index("history", "SELECT key, at, text FROM entry CROSS JOIN texts ON id = key")
HERS = 0
"""The index's one scope."""
FOUND = 60
ITEMS = 12
"""As far as `SKIP` goes for one wish."""
OPENED_ITEMS, OPENED_CHARACTERS = 2, 1200
"""`OPEN` gives that many, and more while they stay this short."""


@dataclass(frozen=True)
class History:
    db: Database
    council: CouncilSettings
    name = "history"
    about = "your own past, what you thought and answered earlier"

    async def read(self) -> Contents:
        """It searches only in the turn after she asked for it."""
        async with self.db.read() as tx:
            answered = await cycles.answered(tx, 1)
            past = await turns.latest(tx, ITEMS)
        # The last two are in every turn's prompt already.
        newest = [self._cycle(cycle) for cycle in answered] + [
            Item(turn.thought, key=f"turn {turn.id}", lead=f"In turn {turn.id} you thought:")
            for turn in reversed(past[:-2])
            if turn.thought
        ]
        if not newest:
            return Empty()
        taste = (
            f"{counted(answered[0].id, 'deep cycle')} so far" if answered else "your first turns"
        )
        return Ready(taste, await self._sought(past) or newest)

    async def _sought(self, past: Sequence[Past]) -> list[Item]:
        """What bears on her wish, the best first. She repeats herself, so each thing comes once."""
        if not (asking := self._asking(past)):
            return []
        wish = " ".join(dict.fromkeys(filter(None, (asking[0].thought, asking[-1].thought))))
        had = [turn.thought for turn in (*asking, *past[-2:]) if turn.thought]
        async with self.db.read() as tx:
            in_view = [key for text in had if (key := await text_store.find(tx, text))]
        query = Query(wish, self.council.local(tx.now), [HERS], FOUND, without=in_view)
        found = await search(self.db, INDEX, query, encoder.encode)
        async with self.db.read() as tx:
            candidates = await self._items(tx, [*dict.fromkeys(passage.key for passage in found)])
        items: list[Item] = []
        for item in candidates:
            if len(items) < ITEMS and not any(alike(item.text, text) for text in had):
                items.append(item)
                had.append(item.text)
        while not _skips(past[-1]) and len(items) > OPENED_ITEMS:
            if sum(len(item.text) for item in items) <= OPENED_CHARACTERS:
                break
            items.pop()
        return items

    def _asking(self, past: Sequence[Past]) -> list[Past]:
        """Her last turn if it asked for history, after those that its `SKIP` goes on from."""
        asking: list[Past] = []
        for turn in reversed(past):
            if not (turn.move and turn.move.channel == self.name and turn.move.verb in DELIVERING):
                break
            asking.insert(0, turn)
            if not _skips(turn):
                break
        return asking

    async def _items(self, tx: Transaction, texts: list[int]) -> list[Item]:
        items = {
            key: Item(text, key=f"text {key}", lead=f"On {self._day(at)} you thought:")
            for key, (at, text) in (await INDEX.texts(tx, texts)).items()
            if text
        }
        for *cycle, seed, answer in await tx.rows(
            "SELECT cycles.id, cycles.at, coalesce(q.text, ?1), coalesce(a.text, ?1), q.id, a.id"
            " FROM cycles CROSS JOIN seeds ON seeds.id = seed"
            " CROSS JOIN texts q ON q.id = seeds.text CROSS JOIN texts a ON a.id = answer"
            " WHERE answer IN (SELECT value FROM json_each(?2))"
            " OR seeds.text IN (SELECT value FROM json_each(?2)) ORDER BY cycles.id",
            text_store.ERASED,
            json.dumps(texts),
        ):
            items[seed] = items[answer] = self._cycle(cycles.Answered(*cycle))
        return [items[key] for key in texts if key in items]

    def _cycle(self, cycle: cycles.Answered) -> Item:
        return Item(
            f"In cycle {cycle.id} ({self._day(cycle.at)}) you asked: {cycle.seed}\n"
            f"You answered: {cycle.answer}",
            key=f"cycle {cycle.id}",
        )

    def _day(self, at: float) -> str:
        return f"{self.council.local(at):%-d %B %Y}"


def _skips(turn: Past) -> bool:
    return turn.move is not None and turn.move.verb == "SKIP"
