"""Tells Discord's final refusals from passing faults."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

UNKNOWN_CHANNEL, UNKNOWN_MESSAGE = 10003, 10008
FORESEEN = (aiohttp.ClientError, discord.DiscordException)

# No code at all, as from a proxy; unauthorised; opening DMs too fast; sending disabled for now.
_PASSING_CODES = (0, 40001, 40003, 40004)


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
