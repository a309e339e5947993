"""A house, for programs. The command line calls the same functions."""

import os
import sqlite3
import warnings
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import asynccontextmanager, closing
from typing import TYPE_CHECKING, Any, TypeVar

from ajar.house.audit import record
from ajar.house.channel import Channel
from ajar.house.clock import iso
from ajar.house.database import Database
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.messages import ENGLISH
from ajar.house.plugins import Plugin
from ajar.house.text import one_line
from ajar.mailbox import files, intake, shelf
from ajar.mailbox.files.enclosing import enclose
from ajar.mailbox.files.uploads import Upload

if TYPE_CHECKING:
    from ajar.residents.tools.tool import Tool

F = TypeVar("F", bound=Callable[..., Any])
FilePath = str | os.PathLike[str]

EVENT_SECONDS = 0.2
EVENTS_AT_ONCE = 500


class House:
    """Made by `open_house`. All but `run` work whether or not the house is running."""

    def __init__(self, home: Home, db: Database) -> None:
        from ajar.features import checked_settings  # which a worker process has no use for

        self._home = home
        self._settings = checked_settings(home)
        self._db = db
        self._channels: list[Channel] = []
        self._tools: list[Tool] = []

    def add_channel(self, channel: Channel) -> None:
        """Puts it on her guide from the next `run` on."""
        self._channels.append(channel)

    def add_tool(self, function: F, *, residents: Collection[str] | None = None) -> F:
        """Offers it in each later `run` and `wake`, to `residents` or else to all.

        Its name, docstring and typed parameters are what she is shown.
        """
        from ajar.features.residents import tool_names
        from ajar.residents.tools import added

        tool = added.of(self._home, self._settings, function, residents)
        if tool.name in tool_names(self._settings) | {other.name for other in self._tools}:
            raise UsageError(f"There is a tool named {tool.name} already.")
        self._tools.append(tool)
        return function

    def plugin(self, name: str) -> Plugin:
        """The settings under `[plugins.NAME]`, and the secrets in `.env`."""
        return Plugin.of(self._home, self._settings, name)

    async def send(
        self, sender: str, text: str, *, open: bool = False, attach: Iterable[FilePath] = ()
    ) -> int:
        """Stores a sealed letter and returns its id. `AjarError` says why one was refused.

        Her council hears an `open` letter, once she has read it. `attach` lists pictures,
        recordings and text files. One that cannot be read is named in a warning, and to her.
        """
        sender = one_line(sender, 200)
        if not sender:
            raise UsageError("A letter needs its sender's name.")
        paths = [attach] if isinstance(attach, str | os.PathLike) else attach
        letter = intake.from_terminal(sender, text, open=open)
        letter = await enclose(self._settings, letter, [text, *map(Upload.on_disk, paths)])
        for file in letter.unread:
            if file.past_a_limit:
                raise AjarError(f"Nothing was stored. {file.name}: {file.reason(ENGLISH)}")
        async with self._db.write() as tx:
            number = await intake.receive_or_raise(tx, self._settings, letter)
        if letter.unread:
            warnings.warn(files.notice(ENGLISH, letter.unread), stacklevel=2)
        return number

    async def letters(self) -> list[dict[str, Any]]:
        """As `ajar letters --json`: oldest first, and without their bodies."""
        async with self._db.read() as tx:
            found, unread = await shelf.with_replies(tx), await files.failed_names(tx)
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
                "unread_files": unread.get(letter.id, []),
            }
            for letter, reply in found
        ]

    async def audit(self, kind: str | None = None, limit: int = 100) -> list[dict[str, Any]]:
        """As `ajar audit --json`: the newest entries of the record, newest first."""
        async with self._db.read() as tx:
            return [entry.flat() for entry in await record.newest(tx, kind, limit)]

    def events(self, *kinds: str, after: int | None = None) -> AsyncIterator[dict[str, Any]]:
        """Each new entry of the record, as `audit` gives it, oldest first and without end.

        It starts at this call, or after the entry whose `seq` is `after`.
        """
        wanted = [record.kind_named(kind) for kind in kinds] or list(record.Kind)
        if after is None:  # now, and not when the first one is awaited
            with closing(sqlite3.connect(self._db.file)) as connection:
                (after,) = connection.execute("SELECT seq FROM record_head").fetchone() or (0,)
        return self._follow(wanted, max(after, 0))

    async def _follow(self, kinds: list[record.Kind], after: int) -> AsyncIterator[dict[str, Any]]:
        while True:
            async with self._db.read() as tx:
                count = min(max((await record.head(tx))[0] - after, 0), EVENTS_AT_ONCE)
                new = await record.entries(tx, before=after + count + 1, limit=count)
            after += count
            for entry in reversed(new):
                if entry.kind in kinds:
                    yield entry.flat()
            await self._db.clock.wait(0 if count else EVENT_SECONDS)

    async def wake(self, resident: str = "sage", say: str = "") -> dict[str, Any]:
        """As `ajar wake --json`."""
        from ajar.features.feature import Context
        from ajar.startup.one_wake import one_wake

        house = Context(self._home, self._settings, self._db)
        return (await one_wake(house, resident, say, self._tools)).summary()

    async def run(
        self, *, turns: int | None = None, cycles: int | None = None, wait: bool = True
    ) -> None:
        """As `ajar run`, with no view. Cancel it to stop the house cleanly."""
        from ajar.startup.run import Plan, run_house

        plan = Plan(turns, cycles, wait, tuple(self._channels), tools=tuple(self._tools))
        await run_house(self._home, plan)


@asynccontextmanager
async def open_house(folder: str | os.PathLike[str] | None = None) -> AsyncIterator[House]:
    """The house in `folder`, else in `AJAR_HOME`, else in the user's data folder."""
    home = Home.find(folder)
    async with Database.open(home.database_file) as db:
        yield House(home, db)
