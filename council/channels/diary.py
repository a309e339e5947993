"""`diary`: her own pages. Muting it stops the question that offers a new one."""

from dataclasses import dataclass

from ajar.council.diary import pages
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database

LISTED = 10
_MUTING = "Mute this, and you are not asked for a page."


@dataclass(frozen=True)
class Diary:
    db: Database
    name = pages.DIARY
    about = "the public diary that you keep yourself"

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            written = await pages.latest(tx, LISTED)
        items = [Item(f"{spoken(x.at)}: {x.text}", key=str(x.cycle)) for x in written]
        return Ready(_MUTING, items) if items else Empty(_MUTING)
