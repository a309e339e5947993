"""`mailbox`: the envelope, and for `SCAN` the dates and lengths. It never touches a body."""

from dataclasses import dataclass

from ajar.council.turn.moves import MAILBOX
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database, Transaction
from ajar.house.text import counted
from ajar.mailbox import reading, shelf
from ajar.mailbox.envelope import envelope

SCANNED = 10
SHELVING = {"SHELVE": "decline for good to reply to the letters"}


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
        return Ready(str(sealed), items, SHELVING if sealed.unanswered else {})

    async def act(self, tx: Transaction, verb: str, turn: int) -> None:
        await reading.shelve(tx, turn, self.owner)
