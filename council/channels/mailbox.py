"""`mailbox`: the envelope, and for `SCAN` the dates and lengths. It never touches a body."""

from dataclasses import dataclass

from council.moves import MAILBOX
from house.channel import Contents, Empty, Item, Ready
from house.clock import spoken
from house.database import Database, Transaction
from house.text import counted
from letters import reading, shelf
from letters.envelope import envelope

SCANNED = 10


@dataclass(frozen=True)
class Mailbox:
    db: Database
    owner: str
    name = MAILBOX
    about = "mail, letters that people wrote to you, to read and answer"

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            sealed, oldest = await envelope(tx), await shelf.waiting(tx, SCANNED)
        if sealed is None:
            return Empty()
        items = [
            Item(f"From {x.sender}, {spoken(x.at)}, {counted(x.characters, 'character')}")
            for x in oldest
        ]
        if sealed.letters > SCANNED:
            items.append(Item(f"And {counted(sealed.letters - SCANNED, 'newer letter')}"))
        shelving = {"SHELVE": "set down, with no reply, the letters that you saw and left"}
        return Ready(str(sealed), items, shelving if sealed.unanswered else {})

    async def act(self, tx: Transaction, verb: str, turn: int) -> None:
        await reading.shelve(tx, turn, self.owner)
