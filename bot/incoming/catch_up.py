"""Searches Discord's history for what happened while the bot was not listening."""

import asyncio

import discord
from discord.utils import snowflake_time, time_snowflake

from ajar.bot import bookmark
from ajar.bot.addresses import DOOR
from ajar.bot.faults import unless_refused
from ajar.bot.incoming import remarks, routing
from ajar.bot.incoming.backlog import Arrived, InDoubt
from ajar.bot.session import Bot
from ajar.mailbox import shelf

CHANNELS_AT_ONCE = 8

Place = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


async def catch_up(bot: Bot) -> None:
    """Adds what it finds to the backlog. Raises if any part of the history is still unsearched."""
    if any(guild.unavailable for guild in bot.served_guilds):
        raise ConnectionError("Discord reports the server as unavailable.")
    newest = max(
        (_last(place) for guild in bot.served_guilds for place in _places(guild)), default=0
    )
    async with bot.db.write() as tx:
        after = (await bookmark.find(tx) or await bookmark.begin(tx, newest)).unsure_after
        before_the_start = (bot.backlog.first_heard or newest + 1) - 1
        await bookmark.note_open(tx, bot.settings.discord.open_letter_channel_ids, before_the_start)
        dms = await bookmark.dm_channels(tx)
        waiting = await shelf.waiting(tx)

    for address in filter(None, (letter.address for letter in waiting)):
        if address.door == DOOR and address.message:
            bot.backlog.found(InDoubt(int(address.message), int(address.target)))

    turns = asyncio.Semaphore(CHANNELS_AT_ONCE)
    searches = [_search(bot, bot.get_partial_messageable(dm), after, turns) for dm in dms]
    searches += [_search_guild(bot, guild, after, turns) for guild in bot.served_guilds]
    _raise_any(await asyncio.gather(*searches, _reread_room(bot), return_exceptions=True))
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


async def _reread_room(bot: Bot) -> None:
    """Finds edited and deleted remarks a page at a time, since there may be hundreds."""
    room = bot.get_channel(bot.settings.discord.shared_channel_id or 0)
    if not isinstance(room, Place) or not room.permissions_for(room.guild.me).read_message_history:
        return
    async with bot.db.read() as tx:
        unseen = await remarks.stored_in(tx, room.id)
    if not unseen:
        return
    first, last = min(unseen), max(unseen)
    with unless_refused():
        async for message in room.history(limit=None, after=discord.Object(first - 1)):
            if message.id > last:
                break
            if message.id in unseen and message.edited_at:
                bot.backlog.found(Arrived(message.id, message))
            unseen.discard(message.id)
        for message_id in unseen:
            bot.backlog.found(InDoubt(message_id, room.id))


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
