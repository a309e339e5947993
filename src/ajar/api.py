"""A house, for programs. The command line calls the same functions."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from ajar.house.audit import record
from ajar.house.channel import Channel
from ajar.house.clock import iso
from ajar.house.database import Database
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.text import one_line
from ajar.mailbox import intake, shelf


class House:
    """Made by `open_house`. All but `run` work whether or not the house is running."""

    def __init__(self, home: Home, db: Database) -> None:
        from ajar.features import checked_settings  # which a worker process has no use for

        self._home = home
        self._settings = checked_settings(home)
        self._db = db
        self._channels: list[Channel] = []

    def add_channel(self, channel: Channel) -> None:
        """Puts it on her guide from the next `run` on."""
        self._channels.append(channel)

    async def send(self, sender: str, text: str, *, open: bool = False) -> int:
        """Stores a sealed letter and returns its id. `AjarError` says why one was refused.

        Her council hears an `open` letter, once she has read it.
        """
        sender = one_line(sender, 200)
        if not sender:
            raise UsageError("A letter needs its sender's name.")
        letter = intake.from_terminal(sender, text, open=open)
        async with self._db.write() as tx:
            return await intake.receive_or_raise(tx, self._settings, letter)

    async def letters(self) -> list[dict[str, Any]]:
        """As `ajar letters --json`: oldest first, and without their bodies."""
        async with self._db.read() as tx:
            found = await shelf.with_replies(tx)
        return [
            {
                "id": letter.id,
                "sender": letter.sender,
                "sender_id": letter.sender_id,
                "at": iso(letter.at),
                "state": letter.state,
                "standing": letter.standing,
                "open": letter.open,
                "read_turn": letter.read_turn,
                "reply": reply,
            }
            for letter, reply in found
        ]

    async def audit(self, kind: str | None = None, limit: int = 100) -> list[dict[str, Any]]:
        """As `ajar audit --json`: the newest entries of the record, newest first."""
        async with self._db.read() as tx:
            return [entry.flat() for entry in await record.newest(tx, kind, limit)]

    async def run(
        self, *, turns: int | None = None, cycles: int | None = None, wait: bool = True
    ) -> None:
        """As `ajar run`, with no view. Cancel it to stop the house cleanly."""
        from ajar.startup.run import Plan, run_house

        await run_house(self._home, Plan(turns, cycles, wait, tuple(self._channels)))


@asynccontextmanager
async def open_house(folder: str | os.PathLike[str] | None = None) -> AsyncIterator[House]:
    """The house in `folder`, else in `AJAR_HOME`, else in the user's data folder."""
    home = Home.find(folder)
    async with Database.open(home.database_file) as db:
        yield House(home, db)
