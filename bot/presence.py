"""Shows under the bot's name what she is doing."""

from contextlib import suppress
from typing import NoReturn

import discord

from ajar.bot.faults import FORESEEN
from ajar.bot.session import Bot
from ajar.council import activity
from ajar.house.errors import StorageError

POLL_SECONDS = 1.0
APART_SECONDS = 15
"""Discord allows five changes in 20 seconds."""

STATES: dict[activity.State, str] = {
    "turn": "{name} is in a turn, choosing what to open.",
    "cycle": "{name} is in a deep cycle, thinking with her council.",
    "rest": "{name} is at rest between turns.",
    "paused": "{name} is paused. Letters are still stored.",
}


async def keep_showing(bot: Bot) -> NoReturn:
    shown = None
    while True:
        with suppress(StorageError, *FORESEEN):  # each is reported where it matters more
            async with bot.db.read() as tx:
                state = await activity.state(tx)
            if state != shown:
                # Set on the bot too, since a new session starts from these.
                words = discord.CustomActivity(STATES[state].format(name=bot.settings.council.name))
                status = discord.Status.idle if state == "paused" else discord.Status.online
                bot.activity, bot.status = words, status
                await bot.change_presence(activity=words, status=status)
                shown = state
                await bot.db.clock.sleep(APART_SECONDS)
        await bot.db.clock.wait(POLL_SECONDS)
