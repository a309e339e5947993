"""Decides whether a message on Discord is a letter."""

import discord

from bot.faults import unless_refused
from bot.session import Bot
from letters import outbox
from letters.outbox import Purpose

_WRITTEN = (discord.MessageType.default, discord.MessageType.reply)


async def is_letter(bot: Bot, message: discord.Message) -> bool:
    if not _may_write(bot, message):
        return False
    match await _in_reply_to(bot, message):
        case "reply" | "notice":
            return True
        case "transmission" | "wake":
            return False
        case "alarm":
            # A reply pings by default, and operators who discuss an alarm are not writing to her.
            mentioned = bot.user_id in message.raw_mentions
        case None:
            mentioned = any(user.id == bot.user_id for user in message.mentions)
    return (
        message.guild is None
        or mentioned
        # Discord's autocomplete offers the bot's own role under the same name as the bot.
        or message.guild.self_role in message.role_mentions
        or await _is_letter_channel(bot, message.channel)
    )


def _may_write(bot: Bot, message: discord.Message) -> bool:
    author = message.author
    return (
        message.type in _WRITTEN
        and author.id != bot.user_id
        and (not author.bot or author.id in bot.settings.discord.allowed_bot_ids)
        and bot.serves(message.guild.id if message.guild else None)
    )


async def _in_reply_to(bot: Bot, message: discord.Message) -> Purpose | None:
    """Why the bot posted the message that this one answers, if it answers one of the bot's."""
    answered = message.reference and message.reference.message_id
    if message.type is not discord.MessageType.reply or not answered:
        return None
    async with bot.db.read() as tx:
        post = await outbox.posted_as(tx, answered)
    return None if post is None else post.purpose


async def _is_letter_channel(bot: Bot, channel: discord.abc.Snowflake) -> bool:
    listed = bot.settings.discord.letter_channel_ids
    if channel.id in listed:
        return True
    if listed and isinstance(channel, discord.PartialMessageable):
        # The cache lacks a thread that was archived when the session began.
        with unless_refused():
            channel = await bot.fetch_channel(channel.id)
    return isinstance(channel, discord.Thread) and channel.parent_id in listed
