"""`journal`: the entries of the residents who leave theirs open to the council."""

from collections.abc import Sequence
from dataclasses import dataclass

from ajar.house.audit import record
from ajar.house.audit.record import Kind
from ajar.house.channel import TASTE_CHARACTERS, Contents, Empty, Item, NotConnected, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database, Transaction
from ajar.house.settings import Settings
from ajar.house.text import one_line
from ajar.residents import memory

LISTED = 10


@dataclass(frozen=True)
class Journal:
    db: Database
    settings: Settings
    name = "journal"

    @property
    def about(self) -> str:
        names = " and ".join(map(self.settings.name_of, self._open))
        if len(self._open) > 1:
            return f"the diaries and notes of the other residents, your housemates {names}"
        return f"the diary and notes of the other resident, your housemate {names}".strip()

    @property
    def _open(self) -> list[str]:
        return [key for key, section in self.settings.residents.items() if section.open_journal]

    async def read(self) -> Contents:
        if not self._open:
            return NotConnected("no resident keeps an open journal")
        async with self.db.read() as tx:
            entries = [kept for key in self._open for kept in await memory.latest(tx, key, LISTED)]
        entries = sorted(entries, key=lambda kept: -kept.id)[:LISTED]
        if not entries:
            return Empty()
        name_of, newest = self.settings.name_of, entries[0]
        # A taste is in every prompt and carries no mark, so it holds nothing from a member.
        taste = f"an entry of {spoken(newest.at)}" if newest.from_member else newest.text
        items = [
            Item(
                f"{name_of(kept.resident)}, {spoken(kept.at)}: {kept.text}",
                name_of(kept.resident),
                f"{kept.resident} {kept.id}",
                bool(kept.from_member),
            )
            for kept in entries
        ]
        return Ready(one_line(f"{name_of(newest.resident)}: {taste}", TASTE_CHARACTERS), items)

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        """Logged once a turn, though the council may say so twice."""
        reader = self.settings.council.name
        turn = max((e.seq for e in await record.entries(tx, kind=Kind.TURN, limit=1)), default=0)
        recent = await record.entries(tx, kind=Kind.PLAZA, limit=LISTED)
        if not any(entry.seq > turn and entry.actor == reader for entry in recent):
            for whose in dict.fromkeys(key.split()[0] for key in keys):
                await memory.log_reading(tx, reader, self.settings.name_of(whose), "journal")
