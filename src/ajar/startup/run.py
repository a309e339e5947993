"""Starts every part of a house, and stops them in order.

Discord or the terminal has the calling loop. The council, the residents, the senses and the
learner's watch share a second one, and each loaded model has a thread.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ajar.council import seats
from ajar.council.oversight import second_look
from ajar.council.rhythm import Rhythm, end_the_unended
from ajar.engines.loading import loaded, model_files
from ajar.house.bell import Bell
from ajar.house.channel import Channel
from ajar.house.clock import Clock, HurriedClock
from ajar.house.database import Database
from ajar.house.errors import StorageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.threads import detached, on_its_own_loop, until_one_ends
from ajar.mailbox import outbox
from ajar.senses import feature as senses
from ajar.startup import learning, resident_models, setup_changes, wiring
from ajar.startup.context import Running
from ajar.startup.council import assemble
from ajar.startup.settings import checked_settings
from ajar.upkeep import rounds

log = logging.getLogger(__name__)

CONNECT_SECONDS = 20
LAST_POSTS_SECONDS = 20

Watcher = Callable[[Home, Settings, int], Awaitable[None]]
"""Started with the council, and given the number of the entry that records that."""


@dataclass(frozen=True)
class Plan:
    turns: int | None = None
    cycles: int | None = None
    wait: bool = True
    channels: Sequence[Channel] = ()


async def run_house(home: Home, plan: Plan, watcher: Watcher | None = None) -> None:
    """Runs until the plan is done or it is cancelled."""
    settings, token = checked_settings(home), home.secret("DISCORD_TOKEN")
    loop, bell = asyncio.get_running_loop(), Bell()
    connected = asyncio.Event()
    awake: asyncio.Queue[int] = asyncio.Queue()

    async def council() -> None:
        if token:
            # A wrong token should show before a long download, but an outage must not stop her.
            with suppress(TimeoutError):
                await asyncio.wait_for(connected.wait(), CONNECT_SECONDS)
        await on_its_own_loop(_think(home, settings, plan, bell, loop, awake), "council")
        if connected.is_set():
            await _last_posts(home)

    async def watch(watcher: Watcher) -> None:
        await watcher(home, settings, await awake.get())

    with home.occupied():
        parts = [council(), *([watch(watcher)] if watcher else [])]
        if token:
            from ajar.bot.client import serve  # slow to import

            parts.append(serve(home, settings, token, bell, ready=connected.set))
        await until_one_ends(*parts)


async def _think(
    home: Home,
    settings: Settings,
    plan: Plan,
    bell: Bell,
    door: asyncio.AbstractEventLoop,
    awake: asyncio.Queue[int],
) -> None:
    needed = set(seats.assign(settings).values()) | resident_models.models_needed(home, settings)
    her_clock = Clock() if plan.wait else HurriedClock()
    async with (
        Database.open(home.database_file) as db,
        Database.open(home.database_file, her_clock, hers=True) as her_db,
    ):
        files = await detached(partial(model_files, home, settings, needed), "fetch")
        async with loaded(home, settings, needed, files, db.clock) as models:
            nova = await assemble(home, settings, her_db, models, plan.channels, bell)
            running = Running(home, settings, db, models, bell)
            async with db.write() as tx:
                started = await wiring.note_start(tx, running, nova)
                await setup_changes.notice_changes(tx, home, settings)
            # A request that is overdue holds nobody up, so the first turn would race it.
            await end_the_unended(nova)
            with suppress(StorageError):  # the rounds try again
                await rounds.forget(home, db)
            log.info("%s is awake in %s.", nova.name, home.folder)
            door.call_soon_threadsafe(awake.put_nowait, started)
            try:
                await until_one_ends(
                    Rhythm(nova, plan.turns, plan.cycles).run(),
                    resident_models.keep(running),
                    senses.poll(home, settings, db),
                    learning.watch(home, settings, db),
                    rounds.keep(running, nova, door),
                )
            except asyncio.CancelledError:
                with suppress(StorageError):
                    async with db.write() as tx:
                        await second_look.note_a_stop(tx)
                raise
            finally:
                with suppress(StorageError):  # the next start does it
                    await end_the_unended(nova)


async def _last_posts(home: Home) -> None:
    """What cannot be posted now stays queued for the next start."""
    with suppress(TimeoutError):
        async with Database.open(home.database_file) as db, asyncio.timeout(LAST_POSTS_SECONDS):
            while True:
                async with db.read() as tx:
                    if not await outbox.unposted(tx, "queued"):
                        return
                await db.clock.wait(0.1)
