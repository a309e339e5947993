"""`ajar run`."""

import asyncio
import io
import logging
import signal
import sys
from contextlib import suppress
from typing import Annotated, Any, TextIO

import typer

from ajar.commands.common import chosen_home, command

log = logging.getLogger(__name__)

app = typer.Typer()


class _Lossy(io.FileIO):
    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def _lossy(stream: TextIO) -> TextIO:
    """The house outlives its log's disk filling up and its reader going away."""
    raw = _Lossy(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw), stream.encoding, "replace", line_buffering=True)


@command(app)
async def run(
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
    from ajar.terminal.door import TerminalDoor

    sys.stdout, sys.stderr = _lossy(sys.stdout), _lossy(sys.stderr)
    house = asyncio.create_task(
        run_house(chosen_home(), Plan(turns, cycles, not no_wait, doors=[TerminalDoor()]))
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
