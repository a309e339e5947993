"""`ajar window`."""

import asyncio
import logging
import signal
from typing import Annotated

import typer

from ajar.commands.common import command, opened
from ajar.house.threads import until_one_ends
from ajar.upkeep.service import is_running
from ajar.window.key import Key

log = logging.getLogger(__name__)

USUAL_PORT = 8750

app = typer.Typer()


@command(app)
async def window(
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help="0 takes any that is free.")
    ] = None,
) -> None:
    """Serve the window on this machine, and print its link."""
    from ajar.window.server import PortTaken, listen, serve

    async with opened() as (home, settings, _):
        key, own = Key.of(home), settings.window.port
    try:
        listening = listen(own or USUAL_PORT if port is None else port)
    except PortTaken:
        if own and port in (None, own) and is_running(home):
            print(key.link(own))
            log.info("The running house serves it.")
            return
        if port is not None:
            raise
        listening = listen(0)
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    print(key.link(listening.getsockname()[1]))
    await until_one_ends(serve(home, settings, listening), stopped.wait())
