"""Shows what she is doing: under the bot's name, and by typing where she writes a reply."""

from contextlib import suppress
from typing import NoReturn

import discord

from ajar.bot import delivery, languages
from ajar.bot.addresses import DOOR
from ajar.bot.faults import FORESEEN
from ajar.bot.session import Bot
from ajar.council import activity
from ajar.house.errors import StorageError
from ajar.house.messages import say

POLL_SECONDS = 1.0
APART_SECONDS = 15
"""Discord allows five changes in 20 seconds."""
TYPING_SECONDS = 8
"""Discord shows it for ten, or until the bot posts."""

_PASSED_OVER = (StorageError, OSError, *FORESEEN)
"""Each is reported where it matters more."""


async def keep_showing(bot: Bot) -> NoReturn:
    shown = None
    while True:
        with suppress(*_PASSED_OVER):
            async with bot.db.read() as tx:
                state = await activity.state(tx)
            if state != shown:
                text = say(
                    languages.of_house(bot), f"state.{state}", name=bot.settings.council.name
                )
                words = discord.CustomActivity(text)
                status = discord.Status.idle if state == "paused" else discord.Status.online
                bot.activity, bot.status = words, status  # a new session starts from these
                await bot.change_presence(activity=words, status=status)
                shown = state
                await bot.db.clock.sleep(APART_SECONDS)
        await bot.db.clock.wait(POLL_SECONDS)


async def keep_typing(bot: Bot) -> NoReturn:
    typed, at, clock = None, 0.0, bot.db.clock
    while True:
        with suppress(*_PASSED_OVER):
            async with bot.db.read() as tx:
                address = await activity.writing_to(tx)
            due = address != typed or clock.elapsed() - at > TYPING_SECONDS
            if due and address and address.door == DOOR:
                typed, at = address, clock.elapsed()
                await bot.get_partial_messageable(await delivery.channel_id(bot, address)).typing()
        await clock.wait(POLL_SECONDS / 2)
