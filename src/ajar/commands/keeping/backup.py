"""`ajar backup`, `ajar restore` and `ajar export`."""

import asyncio
import os
import signal
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from ajar.commands.common import chosen_home, command, print_text
from ajar.house.database import Database, files
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.privacy import erasure_log
from ajar.house.text import counted

app = typer.Typer()


@command(app)
async def backup(file: Annotated[Path, typer.Argument(help="The zip file to write.")]) -> None:
    """Copy the house, running or not, into one file. It holds letters, but not `.env`."""
    from ajar.upkeep.backup import back_up

    home = chosen_home()
    async with _stoppable(f"{file} was not written."), _existing_house(home) as db:
        made = await back_up(home, db, file)
    print_text(f"{file} holds the house up to entry {made.entries:,} of its record, and verifies.")


@command(app)
async def restore(
    file: Annotated[Path, typer.Argument(help="A file that `ajar backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Set aside the house that is there.")
    ] = False,
) -> None:
    """Check a backup, erase from it what was erased since, and put it in the house's folder."""
    from ajar.upkeep.backup import restore as put_back

    home = chosen_home()
    async with _stoppable("Nothing was restored."):
        done = await put_back(home, file, replace=replace)
    print_text(
        f"{home.folder} holds the house as it was at {done.manifest.at}. Its record verifies."
    )
    if done.people or done.letters:
        people, letters = counted(done.people, "member"), counted(done.letters, "deleted letter")
        print_text(f"Erased again, since the backup is older than that: {people} and {letters}.")
    print_text(
        "A restore cannot know of erasures made since the backup on another machine or in another "
        f"folder. If there were any, add that folder's {erasure_log.FILE} to the one here and "
        "restore again, or run `ajar forget` for those people."
    )
    if done.aside:
        print_text(
            f"The files that were in the way are in {done.aside}. Erasures reach them too, "
            "and the next one deletes that database if it is damaged."
        )
    if not home.secrets_file.exists():
        print_text(f"A backup has no secrets: put any token or key in {home.secrets_file} again.")


@command(app)
async def export() -> None:
    """Print every row of the database as JSON Lines, sealed letters included."""
    from ajar.upkeep.export import lines

    async with _existing_house(chosen_home()) as db, db.read() as tx:
        with suppress(OSError):  # it is another user's file, or its file system has no modes
            if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
                os.fchmod(sys.stdout.fileno(), 0o600)
        async for line in lines(tx):
            print(line)


@asynccontextmanager
async def _existing_house(home: Home) -> AsyncIterator[Database]:
    from ajar.upkeep.backup import is_lived_in

    files.require_not_lost(home.database_file)
    none = AjarError(f"There is no house in {home.folder}. Check --home or AJAR_HOME.")
    if not home.database_file.exists():
        raise none
    async with Database.open(home.database_file) as db:
        if not await is_lived_in(db):
            raise none
        yield db


@asynccontextmanager
async def _stoppable(outcome: str) -> AsyncIterator[None]:
    """A signal cancels the work, which then removes its unfinished copy."""
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    try:
        yield
    except asyncio.CancelledError:
        raise AjarError(f"Stopped. {outcome}") from None
