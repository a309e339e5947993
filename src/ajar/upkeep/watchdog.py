"""Tells systemd that the house is alive, for as long as it is."""

import asyncio
import os
import socket
from contextlib import suppress

from ajar.house.audit import alarms, calls
from ajar.house.database import Database
from ajar.house.errors import StorageError

BEAT_SECONDS = 30
STUCK_SECONDS = 3 * 3600
"""No model takes so long over one call, even on a small machine."""

_CAUSE = "stuck"


async def reassure(db: Database, door: asyncio.AbstractEventLoop) -> None:
    """Falls silent if this loop or the door's is blocked, or a model call never ends."""
    _notify("READY=1")
    call, since = None, db.clock.elapsed()
    while True:
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), door))
        stuck = False
        with suppress(StorageError):  # a restart would not mend the disk
            async with db.read() as tx:
                oldest = await calls.oldest_open(tx)
            if oldest is None or oldest != call:
                call, since = oldest, db.clock.elapsed()
            stuck = db.clock.elapsed() - since > STUCK_SECONDS
            await _report(db, stuck)
        if not stuck:
            _notify("WATCHDOG=1")
        await db.clock.wait(BEAT_SECONDS)


async def _report(db: Database, stuck: bool) -> None:
    async with db.write() as tx:
        if not stuck:
            await alarms.clear(tx, _CAUSE)
        else:
            await alarms.sound(
                tx,
                _CAUSE,
                f"A model has been on one call for over {STUCK_SECONDS // 3600} hours. "
                "systemd will restart the house; if it does not run under systemd, restart it.",
            )


def _notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            # A leading @ stands for the abstract namespace.
            address = "\0" + address[1:] if address.startswith("@") else address
            systemd.sendto(message.encode(), socket.MSG_DONTWAIT, address)
