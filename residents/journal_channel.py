"""`journal`: the entries of the residents who leave theirs open to the council."""

from collections.abc import Sequence
from dataclasses import dataclass

from house.channel import TASTE_CHARACTERS, Contents, Empty, Item, NotConnected, Ready
from house.clock import spoken
from house.database import Database, Transaction
from house.settings import Settings
from house.text import one_line
from residents import memory

LISTED = 10


@dataclass(frozen=True)
class Journal:
    db: Database
    settings: Settings
    name = "journal"

    @property
    def about(self) -> str:
        names = " and ".join(map(self.settings.name_of, self._open)) or "another resident"
        return f"the journal of {names}"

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
                kept.from_member,
            )
            for kept in entries
        ]
        return Ready(one_line(f"{name_of(newest.resident)}: {taste}", TASTE_CHARACTERS), items)

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        for whose in dict.fromkeys(key.split()[0] for key in keys):
            name_of = self.settings.name_of
            await memory.log_reading(tx, self.settings.council.name, name_of(whose), "journal")
