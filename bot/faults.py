"""Tells Discord's final refusals from passing faults, and spaces the tries after the latter."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from ajar.house.clock import Clock
from ajar.house.errors import AjarError
from ajar.house.text import one_line

log = logging.getLogger(__name__)

UNKNOWN_MESSAGE = 10008
# Discord resets a token after 1,000 logins in a day, which is one every 87 seconds.
LONGEST_PAUSE = 120.0

# No code at all, as from a proxy; unauthorised; opening DMs too fast; sending disabled for now.
_PASSING_CODES = (0, 40001, 40003, 40004)
_FORESEEN = (AjarError, OSError, aiohttp.ClientError, discord.DiscordException)


def is_final(error: discord.HTTPException) -> bool:
    """Whether the same request would be refused again."""
    return error.status in (400, 403, 404) and error.code not in _PASSING_CODES


@contextmanager
def unless_refused() -> Iterator[None]:
    """Leaves the block at a final refusal, and lets a passing fault through."""
    try:
        yield
    except discord.HTTPException as error:
        if not is_final(error):
            raise


def described(error: Exception) -> str:
    return one_line(str(error), 300) or type(error).__name__


class Backoff:
    """A pause for each thing that keeps failing, doubled each time, and one log line for all."""

    def __init__(self, clock: Clock, trouble: str) -> None:
        self._clock = clock
        self._trouble = trouble
        self._failing: dict[int, tuple[float, float]] = {}

    def wait(self, key: int) -> float:
        """Seconds until the next try is due."""
        if key not in self._failing:
            return 0
        failed_at, pause = self._failing[key]
        return max(failed_at + pause - self._clock.elapsed(), 0)

    def failed(self, key: int, error: Exception) -> None:
        bug = None if isinstance(error, _FORESEEN) else error
        if not self._failing or (bug and key not in self._failing):
            log.warning("%s: %s", self._trouble, described(error), exc_info=bug)
        _, pause = self._failing.get(key, (0, 0.5))
        self._failing[key] = self._clock.elapsed(), min(pause * 2, LONGEST_PAUSE)

    def clear(self, key: int) -> None:
        self._failing.pop(key, None)
