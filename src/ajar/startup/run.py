"""Starts every part of a house, and stops them in order.

Discord or the terminal has the calling loop. The council, the residents, the senses and the
learner's watch share a second one, and each loaded model has a thread.
"""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from ajar.council.oversight import second_look
from ajar.council.rhythm import Rhythm, end_the_unended
from ajar.engines.loading import loaded, model_files
from ajar.features import FEATURES, SLASH_COMMANDS, checked_settings, models_needed, privacy
from ajar.features.feature import Context, Running, Task
from ajar.house.bell import Bell
from ajar.house.channel import Channel
from ajar.house.clock import Clock, HurriedClock
from ajar.house.database import Database
from ajar.house.errors import StorageError, UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.threads import detached, on_its_own_loop, until_one_ends
from ajar.mailbox import outbox
from ajar.startup import setup_changes, wiring
from ajar.startup.nova import assemble
from ajar.startup.supervisor import Supervisor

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
    if token is None:
        _refuse_a_misnamed_token(home, settings)
    for feature in FEATURES:
        feature.templates(home, settings)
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

            parts.append(serve(home, settings, token, bell, SLASH_COMMANDS, ready=connected.set))
        await until_one_ends(*parts)


def _refuse_a_misnamed_token(home: Home, settings: Settings) -> None:
    keys = {(model.key_name or "").upper() for model in settings.models.values()}
    for name in home.secrets().keys() - keys:
        if re.fullmatch(r"(DISCORD)?[_-]?(BOT|API)?[_-]?(TOKEN|KEY)", name):
            raise UsageError(f"{home.secrets_file} sets {name}. The bot needs it as DISCORD_TOKEN.")


async def _think(
    home: Home,
    settings: Settings,
    plan: Plan,
    bell: Bell,
    door: asyncio.AbstractEventLoop,
    awake: asyncio.Queue[int],
) -> None:
    needed = models_needed(settings)
    her_clock = Clock() if plan.wait else HurriedClock()
    async with AsyncExitStack() as stack:
        connect = partial(Database.open, home.database_file)
        db = await stack.enter_async_context(connect())
        her_db = await stack.enter_async_context(connect(her_clock, hers=True))
        files = await detached(partial(model_files, home, settings, needed), "fetch")
        models = await stack.enter_async_context(loaded(home, settings, needed, files, db.clock))
        nova = await assemble(Context(home, settings, her_db, models, bell), plan.channels)
        house = Running(home, settings, db, models, bell, nova=nova, door_loop=door)
        async with db.write() as tx:
            started = await wiring.note_start(tx, house, nova)
            await setup_changes.notice_changes(tx, home, settings)
        # A request that is overdue holds nobody up, so the first turn would race it.
        await end_the_unended(nova)
        with suppress(Exception):  # its task tries again, and reports why it failed
            await privacy.forget(home, db)

        tasks: dict[str, Task] = {}
        for feature in FEATURES:  # a connection each, since one's transaction can take a minute
            tasks |= feature.tasks(replace(house, db=await stack.enter_async_context(connect())))
        rhythm = Rhythm(nova, plan.turns, plan.cycles)
        endless = plan.turns is None and plan.cycles is None
        if endless:
            tasks[nova.name] = rhythm.run
        log.info("%s is awake in %s.", nova.name, home.folder)
        door.call_soon_threadsafe(awake.put_nowait, started)
        try:
            await until_one_ends(Supervisor(db).run(tasks), *([] if endless else [rhythm.run()]))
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
