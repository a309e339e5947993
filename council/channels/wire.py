"""`wire`: where she sends from, and where the returns wait sealed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ajar.council import wire
from ajar.council.turn.moves import WIRE
from ajar.house.channel import Contents, Empty, Item, Ready
from ajar.house.database import Database, Transaction
from ajar.house.text import counted

LISTED = 50


@dataclass(frozen=True)
class Wire:
    db: Database
    targets: Mapping[str, str]
    """Where she can send, and who is there."""
    name = WIRE
    about = (
        "sending a message to your council, a housemate or the room, and the answer to one that "
        "you sent"
    )

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            sent = await wire.unanswered(tx)
            sealed = await tx.rows(
                "SELECT returns.*, target FROM returns"
                " JOIN transmissions ON transmissions.id = transmission"
                " WHERE opened = 0 ORDER BY returns.id DESC LIMIT ?",
                LISTED,
            )
        if sealed:
            items = [
                Item(row["text"], row["source"], str(row["id"]), bool(row["from_member"]))
                for row in sealed
            ]
            returns = f"{counted(len(items), 'sealed return')} from {sealed[0]['target']}"
            return Ready(f"{returns}. You can send again once you have opened the wire", items)
        if sent:
            return Empty(f"You cannot send until your message to {sent.target} has its return.")
        return Empty(
            f"You can send a message to {'; '.join(self.targets.values())}.",
            {f"SEND {target}": f"send a message to {who}" for target, who in self.targets.items()},
        )

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        for key in keys:
            await tx.run("UPDATE returns SET opened = 1 WHERE id = ?", int(key))
