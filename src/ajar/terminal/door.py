"""Shows a running house in the terminal. With no Discord, a typed line becomes a letter."""

import asyncio
import logging
import os
import sys
from contextlib import suppress
from functools import partial

from ajar.api import House
from ajar.commands.login import user_name
from ajar.house.database import Database
from ajar.house.errors import AjarError, StorageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.threads import detached, until_one_ends
from ajar.terminal.view import View

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.5


async def attend(home: Home, settings: Settings, started: int) -> None:
    """Shows the record after entry `started`. It returns only when the person at the keys quits."""
    is_door = home.secret("DISCORD_TOKEN") is None
    view = View(settings, started, words=is_door)
    async with Database.open(home.database_file) as db:
        parts = [_follow(db, view)]
        if is_door and _has_the_keys():
            parts.append(_take_typed(House(home, db), settings, view))
        elif is_door and not os.isatty(0):
            parts.append(_take_piped(House(home, db), settings))
        try:
            await until_one_ends(*parts)
        finally:
            await _refresh(db, view)


async def _follow(db: Database, view: View) -> None:
    while True:
        await _refresh(db, view)
        await db.clock.wait(REFRESH_SECONDS)


async def _refresh(db: Database, view: View) -> None:
    with suppress(StorageError):  # the council reports it
        async with db.read() as tx:
            await view.refresh(tx)


def _has_the_keys() -> bool:
    """A job in the background would be stopped for reading them."""
    with suppress(OSError):
        return sys.stdout.isatty() and os.tcgetpgrp(0) == os.getpgrp()
    return False


async def _take_typed(house: House, settings: Settings, view: View) -> None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    print(f"Type a line to leave {settings.council.name} a sealed letter. Ctrl-C stops the house.")
    session: PromptSession[str] = PromptSession(
        "Letter: ", bottom_toolbar=lambda: view.progress, refresh_interval=REFRESH_SECONDS
    )
    with patch_stdout(raw=True), suppress(KeyboardInterrupt, EOFError):
        while True:
            await _send(house, await session.prompt_async(handle_sigint=False))


async def _take_piped(house: House, settings: Settings) -> None:
    # Unbuffered, since a thread that waits on a buffer holds a lock that Python needs to exit.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as stream:  # noqa: ASYNC230
        read = partial(stream.readline, 4 * settings.mail.max_characters + 4)
        while line := await detached(read, "input"):
            await _send(house, line.decode("utf-8-sig", "replace").rstrip("\r\n"))
            while line and not line.endswith(b"\n"):  # the rest of one that was too long
                line = await detached(read, "input")
    await asyncio.Event().wait()


async def _send(house: House, line: str) -> None:
    if line.strip():
        try:
            print(f"Letter {await house.send(user_name(), line)} is stored, sealed.")
        except AjarError as error:
            log.warning("%s", error)
