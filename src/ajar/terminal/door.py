"""Shows a running house in the terminal. With no Discord, a typed line becomes a letter."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ajar.doors.door import Doorway
from ajar.house.audit import record
from ajar.house.errors import AjarError, StorageError
from ajar.house.threads import detached, until_one_ends
from ajar.mailbox import intake
from ajar.mailbox.letter import Address
from ajar.mailbox.outbox import Post
from ajar.terminal import slash
from ajar.terminal.login import user_name
from ajar.terminal.view import View

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.5


class TerminalDoor:
    name = "terminal"
    operators: Sequence[Address] = ()  # an alarm is in the log already

    def __init__(self) -> None:
        self._doorway: Doorway
        self._view: View
        self._showing = asyncio.Event()

    async def attend(self, doorway: Doorway) -> None:
        """It returns only when the person at the keys quits."""
        doorway.ready.set()
        await doorway.awake.wait()
        takes_letters = doorway.home.secret("DISCORD_TOKEN") is None
        async with doorway.db.read() as tx:
            (start,) = await record.entries(tx, kind=record.Kind.START, limit=1)
        self._doorway, self._view = doorway, View(doorway.settings, start.seq, words=takes_letters)
        self._showing.set()
        parts = [self._follow()]
        if takes_letters and _has_the_keys():
            parts.append(self._take_typed())
        elif takes_letters and not os.isatty(0):
            parts.append(self._take_piped())
        try:
            with suppress(EOFError):
                await until_one_ends(*parts)
        finally:
            await self._refresh()

    async def deliver(self, post: Post, text: str) -> None:
        await self._showing.wait()
        await self._refresh()
        self._view.say(f"To {post.address.target[1:]}: {text}", "green")

    async def _follow(self) -> None:
        while True:
            await self._refresh()
            await self._doorway.db.clock.wait(REFRESH_SECONDS)

    async def _refresh(self) -> None:
        with suppress(StorageError):  # the council reports it
            async with self._doorway.db.read() as tx:
                await self._view.refresh(tx)

    async def _take_typed(self) -> None:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.patch_stdout import patch_stdout

        name = self._doorway.settings.council.name
        print(f"Type a line to leave {name} a sealed letter, or /help. Ctrl-C stops the house.")
        session: PromptSession[str] = PromptSession(
            "Letter: ", bottom_toolbar=lambda: self._view.progress, refresh_interval=REFRESH_SECONDS
        )
        with patch_stdout(raw=True), suppress(KeyboardInterrupt):
            while True:
                await self._take(await session.prompt_async(handle_sigint=False))

    async def _take_piped(self) -> None:
        # Unbuffered, since a thread that waits on a buffer holds a lock that Python needs to exit.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as stream:  # noqa: ASYNC230
            read = partial(stream.readline, 4 * self._doorway.settings.mail.max_characters + 4)
            while line := await detached(read, "input"):
                await self._take(line.decode("utf-8-sig", "replace").rstrip("\r\n"))
                while line and not line.endswith(b"\n"):  # the rest of one that was too long
                    line = await detached(read, "input")
        await asyncio.Event().wait()

    async def _take(self, line: str) -> None:
        name, rest = slash.parse(line)
        try:
            if name in ("quit", "exit"):
                raise EOFError
            if name not in ("letter", "open"):
                print(await slash.answer(self._doorway.home, name, rest))
            elif line.strip():
                await self._send(intake.from_terminal(user_name(), rest, open=name == "open"))
        except AjarError as error:
            log.warning("%s", error)

    async def _send(self, letter: intake.Incoming) -> None:
        letter = letter.but(address=Address.of_person(letter.sender_id))
        async with self._doorway.db.write() as tx:
            number = await intake.receive_or_raise(tx, self._doorway.settings, letter)
        print(f"Letter {number} is stored, sealed.", *[intake.OPEN_NOTICE] * letter.open)


def _has_the_keys() -> bool:
    """A job in the background would be stopped for reading them."""
    with suppress(OSError):
        return sys.stdout.isatty() and os.tcgetpgrp(0) == os.getpgrp()
    return False
