"""One wake now, whether or not the house is running."""

import asyncio
from collections.abc import Sequence

from ajar.council.oversight import force
from ajar.engines.loading import loaded, model_files
from ajar.features import residents
from ajar.features.feature import Context
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import storable
from ajar.residents import consults
from ajar.residents.tools.tool import Tool
from ajar.residents.wake import Paused, wake
from ajar.residents.wake.ending import Ended
from ajar.startup import setup_changes
from ajar.startup.tools import with_added_tools

SAID_CHARACTERS = 4000


async def one_wake(house: Context, resident: str, say: str, tools: Sequence[Tool] = ()) -> Ended:
    home, settings, db = house.home, house.settings, house.db
    if len(say) > SAID_CHARACTERS:
        raise UsageError(f"You can say at most {SAID_CHARACTERS:,} characters in a wake.")
    key = consults.resident_named(settings, resident)
    if key == COUNCIL:
        raise UsageError(f"{settings.council.name} has turns, not wakes. Send her a letter.")
    async with db.read() as tx:
        if by := await force.paused_by(tx):  # before the wait for a model
            raise Paused(by)
    model = settings.residents[key].model
    files = await asyncio.to_thread(model_files, home, settings, [model])
    async with (
        loaded(home, settings, [model], files, db.clock) as models,
        with_added_tools(Context(home, settings, db, models), tools) as house,
    ):
        hers = [server for server in house.servers.values() if key in server.section.residents]
        await asyncio.gather(*(server.look() for server in hers))
        her = residents.resident(house, key)
        async with db.write() as tx:
            await setup_changes.notice_changes_to(tx, her)
        ended = await wake(her, "operator", storable(say).strip())
    if ended.fault:
        raise AjarError(f"Wake {ended.wake.id} failed, and nothing was posted: {ended.fault}")
    return ended
