"""The window, in which operators read the house."""

import logging
import os
from functools import partial

from ajar.features.feature import Feature, Running, Task
from ajar.house.privacy.erasers import Eraser
from ajar.house.threads import on_its_own_loop
from ajar.window import words
from ajar.window.key import Key

log = logging.getLogger(__name__)


def tasks(house: Running) -> dict[str, Task]:
    port = house.settings.window.port
    served: dict[str, Task] = {"The window": partial(_serve, house, port)} if port else {}
    return served | {"Showing her words in the window": partial(words.share, house.home)}


async def _serve(house: Running, port: int) -> None:
    """On a loop of its own, so that no page holds up a turn or a door."""
    from ajar.window.server import listen, serve  # slow to import

    listening = listen(port)
    if os.isatty(2):
        log.info("The window is at %s", Key.of(house.home).link(port))
    else:  # a log must not hold the key
        log.info("The window is on port %d. `ajar window` prints its link.", port)
    await on_its_own_loop(serve(house.home, house.settings, listening), "window")


FEATURE = Feature(
    tasks=tasks,
    commands=["reading.window"],
    eraser=Eraser(scrub_files=lambda home, _: words.forget(home)),
)
