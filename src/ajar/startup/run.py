"""Starts every part of a house, and stops them in order.

The doors have the calling loop. The council, the residents, the senses and the
learner's watch share a second one, and each loaded model has a thread.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from ajar.council.oversight import second_look
from ajar.council.rhythm import Rhythm, end_the_unended
from ajar.doors.door import Door, Doorway
from ajar.doors.poster import Poster
from ajar.engines.loading import loaded, model_files
from ajar.features import FEATURES, checked_settings, models_needed, privacy
from ajar.features.feature import Context, Running, Task
from ajar.house.bell import Bell
from ajar.house.channel import Channel
from ajar.house.clock import Clock, HurriedClock
from ajar.house.database import Database
from ajar.house.errors import StorageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.threads import detached, on_its_own_loop, until_one_ends
from ajar.residents.tools.tool import Tool
from ajar.startup import setup_changes, wiring
from ajar.startup.nova import assemble
from ajar.startup.supervisor import Supervisor
from ajar.startup.tools import with_added_tools

log = logging.getLogger(__name__)

CONNECT_SECONDS = 20
LAST_POSTS_SECONDS = 20


@dataclass(frozen=True)
class Plan:
    turns: int | None = None
    cycles: int | None = None
    wait: bool = True
    channels: Sequence[Channel] = ()
    doors: Sequence[Door] = ()
    tools: Sequence[Tool] = ()


async def run_house(home: Home, plan: Plan) -> None:
    """Runs until the plan is done, a door ends or it is cancelled."""
    settings, doors = checked_settings(home), [*plan.doors]
    for feature in FEATURES:
        doors += feature.doors(home, settings)
        feature.templates(home, settings)
    loop, bell, awake = asyncio.get_running_loop(), Bell(), asyncio.Event()

    async def council(posters: list[tuple[Poster, Doorway]]) -> None:
        # A wrong token should show before a long download, but an outage must not stop her.
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECT_SECONDS):
                for _, doorway in posters:
                    await doorway.ready.wait()
        await on_its_own_loop(_think(home, settings, plan, bell, loop, awake), "council")
        with suppress(TimeoutError):  # what cannot be posted now waits for the next start
            async with asyncio.timeout(LAST_POSTS_SECONDS):
                await asyncio.gather(*(one.finish() for one, way in posters if way.ready.is_set()))

    with home.occupied():
        async with Database.open(home.database_file) as db:
            ways = [Doorway(home, settings, db, awake) for _ in doors]
            posters = [Poster(door, db, bell) for door in doors]
            await until_one_ends(
                council(list(zip(posters, ways, strict=True))),
                *(door.attend(way) for door, way in zip(doors, ways, strict=True)),
                *(poster.run() for poster in posters),
            )


async def _think(
    home: Home,
    settings: Settings,
    plan: Plan,
    bell: Bell,
    door: asyncio.AbstractEventLoop,
    awake: asyncio.Event,
) -> None:
    needed = models_needed(settings)
    her_clock = Clock() if plan.wait else HurriedClock()
    async with AsyncExitStack() as stack:
        connect = partial(Database.open, home.database_file)
        db = await stack.enter_async_context(connect())
        her_db = await stack.enter_async_context(connect(her_clock, hers=True))
        files = await detached(partial(model_files, home, settings, needed), "fetch")
        models = await stack.enter_async_context(loaded(home, settings, needed, files, db.clock))
        context = await stack.enter_async_context(
            with_added_tools(Context(home, settings, db, models, bell), plan.tools)
        )
        nova = await assemble(replace(context, db=her_db), plan.channels)
        house = Running(**vars(context), nova=nova, door_loop=door)
        async with db.write() as tx:
            await wiring.note_start(tx, house, nova)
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
        door.call_soon_threadsafe(awake.set)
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
