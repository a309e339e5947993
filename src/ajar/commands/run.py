"""`ajar run`."""

import asyncio
import logging
import signal
from contextlib import suppress
from typing import Annotated

import typer

from ajar.commands.common import command, home_of

log = logging.getLogger(__name__)

app = typer.Typer()


@command(app)
async def run(
    context: typer.Context,
    turns: Annotated[
        int | None, typer.Option(min=0, help="Stop after this many more steering turns.")
    ] = None,
    cycles: Annotated[
        int | None, typer.Option(min=0, help="Stop after this many more deep cycles.")
    ] = None,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Keep the order of turns, and drop the pauses.")
    ] = False,
) -> None:
    """Run the house: on Discord if there is a token, else with this terminal as the door."""
    from ajar.startup.run import Plan, run_house
    from ajar.terminal.door import attend

    house = asyncio.create_task(
        run_house(home_of(context), Plan(turns, cycles, not no_wait), attend)
    )

    def stop() -> None:
        if not house.cancelling():  # a second signal must not cut the cleaning up short
            log.info("Stopping.")
            house.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await house
