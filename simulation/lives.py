"""Runs a house in a process that can be killed. Each is forked with its imports done."""

import asyncio
import logging
import multiprocessing
import os
import signal
from contextlib import asynccontextmanager, contextmanager

from ajar.bot import session
from ajar.bot.incoming import handling
from ajar.doors import backoff, poster
from ajar.engines.loading import loaded
from ajar.engines.servers import engine
from ajar.features import privacy, residents
from ajar.features.feature import Context
from ajar.house import database
from ajar.house.database import Database
from ajar.house.privacy import forgetting
from ajar.residents.wake import recover
from ajar.startup import run, supervisor

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [__name__, "pytest", "simulation.stories", "httpcore", "anyio._backends._asyncio"]
)


class Life:
    def __init__(self, work, arguments, dies_at_commit):
        self._log, sender = _CONTEXT.Pipe(duplex=False)
        self._told = ""
        self.process = _CONTEXT.Process(
            target=_live, args=(work, arguments, sender, dies_at_commit)
        )
        self.process.start()
        sender.close()

    @property
    def log(self):
        try:
            while self._log.poll():
                self._told += self._log.recv()
        except (EOFError, OSError):
            pass
        return self._told

    @property
    def over(self):
        return self.log is not None and not self.process.is_alive()


@contextmanager
def living(work, *arguments, dies_at_commit=None):
    """Runs `work(*arguments)`, and ends it with SIGKILL on leaving."""
    life = Life(work, arguments, dies_at_commit)
    try:
        yield life
    finally:
        life.process.kill()
        life.process.join()


async def whole_house(home):
    await run.run_house(home, run.Plan())


async def tidy_up(home):
    """Ends what was left open and posts what waits, as a start does, but begins nothing."""
    settings = home.settings()
    async with (
        Database.open(home.database_file) as db,
        loaded(home, settings, ["default"], {}, db.clock) as models,
    ):
        await recover(residents.resident(Context(home, settings, db, models), "sage"))
    home.settings_file.write_text(
        home.settings_file.read_text().replace(
            "[residents.sage]", "[residents.sage]\nenabled=false"
        )
    )
    await run.run_house(home, run.Plan(turns=0))


def _live(work, arguments, log, dies_at_commit):
    handler = logging.Handler()
    handler.emit = lambda entry: log.send(handler.format(entry) + "\n")
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    _hurry()
    if dies_at_commit is not None:
        _die_after(dies_at_commit)
    try:
        asyncio.run(work(*arguments))
    except Exception:
        logging.exception("The house fell.")
        os._exit(1)


def _hurry():
    """Shortens the pauses that are there for the sake of real services."""
    session.GUILD_SECONDS = 0.01
    handling.POLL_SECONDS = poster.POLL_SECONDS = forgetting.POLL_SECONDS = 0.05
    backoff.LONGEST_PAUSE = privacy.FORGETTING_SECONDS = 0.2
    supervisor.FIRST_RETRY_SECONDS = 0.2
    engine.LONGEST_WAIT = 0.01
    database.BUSY_SECONDS = 1


def _die_after(commits):
    write = Database.write

    @asynccontextmanager
    async def counted(db, **how):
        nonlocal commits
        async with write(db, **how) as tx:
            before = await tx.value("SELECT total_changes()")
            yield tx
            changed = await tx.value("SELECT total_changes()") > before
        commits -= changed
        if not commits:
            os.kill(os.getpid(), signal.SIGKILL)

    Database.write = counted
