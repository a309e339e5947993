"""Searches Discord's history for what happened while the bot was not listening."""

import asyncio

import discord
from discord.utils import snowflake_time, time_snowflake

from ajar.bot import bookmark
from ajar.bot.faults import unless_refused
from ajar.bot.incoming import deletions, routing
from ajar.bot.incoming.backlog import Arrived, InDoubt
from ajar.bot.session import Bot

CHANNELS_AT_ONCE = 8

Place = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


async def catch_up(bot: Bot) -> None:
    """Adds what it finds to the backlog. Raises if any part of the history is still unsearched."""
    guild = bot.server
    if guild and guild.unavailable:
        raise ConnectionError("Discord reports the server as unavailable.")
    newest = max((_last(place) for one in bot.guilds for place in _places(one)), default=0)
    async with bot.db.write() as tx:
        after = (await bookmark.find(tx) or await bookmark.begin(tx, newest)).unsure_after
        before_the_start = (bot.backlog.first_heard or newest + 1) - 1
        await bookmark.note_open(tx, bot.settings.discord.open_letter_channel_ids, before_the_start)
        if guild:
            await bookmark.keep_server(tx, guild.id)
        dms = await bookmark.dm_channels(tx)
    async with bot.db.read() as tx:
        for channel_id, message_id in await deletions.newest_in_each_channel(tx):
            bot.backlog.heard(InDoubt(channel_id, message_id))

    turns = asyncio.Semaphore(CHANNELS_AT_ONCE)
    searches = [_search(bot, bot.get_partial_messageable(dm), after, turns) for dm in dms]
    searches += [_search_guild(bot, guild, after, turns)] if guild else []
    _raise_any(await asyncio.gather(*searches, return_exceptions=True))
    bot.backlog.reached(newest)


async def _search_guild(
    bot: Bot, guild: discord.Guild, after: int, turns: asyncio.Semaphore
) -> None:
    if guild.me.joined_at is not None:
        after = max(after, time_snowflake(guild.me.joined_at))
    places = [*_places(guild), *await _archived_since(bot, guild, after)]
    searches = [_search(bot, place, after, turns) for place in places if _last(place) > after]
    _raise_any(await asyncio.gather(*searches, return_exceptions=True))


async def _search(
    bot: Bot, place: discord.abc.Messageable, after: int, turns: asyncio.Semaphore
) -> None:
    async with turns:
        with unless_refused():
            async for message in place.history(limit=None, after=discord.Object(after)):
                if await routing.route(bot, message):
                    bot.backlog.found(Arrived(message.id, message))


def _places(guild: discord.Guild) -> list[Place]:
    return [*guild.text_channels, *guild.voice_channels, *guild.stage_channels, *guild.threads]


def _last(place: Place) -> int:
    return place.last_message_id or 0


async def _archived_since(bot: Bot, guild: discord.Guild, after: int) -> list[discord.Thread]:
    """Public threads of letter channels that fell quiet in the gap."""
    threads = []
    for channel in map(guild.get_channel, bot.settings.discord.all_letter_channel_ids):
        if isinstance(channel, discord.TextChannel | discord.ForumChannel):
            with unless_refused():
                async for thread in channel.archived_threads(limit=None):
                    if thread.archive_timestamp < snowflake_time(after):
                        break
                    threads.append(thread)
    return threads


def _raise_any(outcomes: list[BaseException | None]) -> None:
    """Called once all searches have ended, so that one failing channel holds no other up."""
    for error in filter(None, outcomes):
        raise error
