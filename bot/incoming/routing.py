"""Decides what a message on Discord is: a letter, a remark, or none of the house's business."""

import re
from dataclasses import dataclass

import discord

from ajar.bot import bookmark
from ajar.bot.addresses import identifier
from ajar.bot.faults import unless_refused
from ajar.bot.incoming import markup, remarks
from ajar.bot.incoming.remarks import Remark
from ajar.bot.session import Bot
from ajar.mailbox import intake, outbox
from ajar.mailbox.outbox import Post

_WRITTEN = (
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
)
_SPOKEN_FIRST = ("transmission", "wake")


@dataclass(frozen=True)
class Letter:
    answers: Post | None = None


@dataclass(frozen=True)
class Unsettled:
    """It answers a message of the bot's that may be a post not yet noted as sent."""


Route = Letter | Remark | Unsettled | None


async def route(bot: Bot, message: discord.Message) -> Route:
    if not _may_write(bot, message):
        return None
    if earlier := await as_before(bot, message):
        return earlier
    post = await _answered(bot, message)
    if isinstance(post, Unsettled):
        return post
    if post and post.purpose in _SPOKEN_FIRST:
        return Remark(post)
    if resident := _resident_called(bot, message):
        return Remark(calls=resident)
    if await _is_for_nova(bot, message, post):
        return Letter(post)
    return Remark() if message.channel.id == bot.settings.discord.shared_channel_id else None


async def as_before(bot: Bot, message: discord.Message) -> Letter | Remark | None:
    """A message stays what it was at first, so that no edit moves a letter into the room."""
    async with bot.db.read() as tx:
        if await intake.earlier_verdict(tx, identifier(message.id)):
            return Letter()
        if not await remarks.is_known(tx, message.id):
            return None
    post = await _answered(bot, message)
    if isinstance(post, Post) and post.purpose in _SPOKEN_FIRST:
        return Remark(post)
    return Remark(calls=_resident_called(bot, message))


def _resident_called(bot: Bot, message: discord.Message) -> str | None:
    """The resident with whose name it begins, as in "Sage, …", if it mentions the bot."""
    opening = markup.without_the_call(bot, message).lstrip("@ ")
    for key in bot.settings.residents if _mentions_the_bot(bot, message) else ():
        name = re.escape(bot.settings.name_of(key))
        if re.match(rf"{name}\s*([,:，：、]|[!?]*$)", opening, re.IGNORECASE):
            return key
    return None


def _mentions_the_bot(bot: Bot, message: discord.Message) -> bool:
    """Discord's autocomplete offers the bot's own role under the same name as the bot."""
    by_role = message.guild is not None and message.guild.self_role in message.role_mentions
    return by_role or any(user.id == bot.user_id for user in message.mentions)


def _may_write(bot: Bot, message: discord.Message) -> bool:
    author, allowed = message.author, bot.settings.discord.allowed_bot_ids
    return (
        message.type in _WRITTEN
        and author.id != bot.user_id
        and (not author.bot or author.id in allowed or message.application_id in allowed)
        and bot.serves(message.guild.id if message.guild else None)
    )


async def _answered(bot: Bot, message: discord.Message) -> Post | Unsettled | None:
    """The post that this message is a reply to, if it is a reply to one."""
    reference = message.reference
    if message.type is not discord.MessageType.reply or not (reference and reference.message_id):
        return None
    answered = reference.resolved
    async with bot.db.read() as tx:
        if post := await outbox.posted_as(tx, reference.message_id):
            return post
        ours = isinstance(answered, discord.Message) and answered.author.id == bot.user_id
        return (
            Unsettled() if ours and await outbox.is_sending(tx, str(message.channel.id)) else None
        )


async def _is_for_nova(bot: Bot, message: discord.Message, answered: Post | None) -> bool:
    if answered is None:
        called = _mentions_the_bot(bot, message)
    else:
        # A reply pings by default, and operators who discuss an alarm are not writing to her.
        called = answered.purpose != "alarm" or bot.user_id in message.raw_mentions
    return (
        called
        or message.guild is None
        or message.guild.self_role in message.role_mentions
        or await _letter_channel(bot, message.channel, private_threads=True) is not None
    )


async def is_open(bot: Bot, message: discord.Message) -> bool:
    """Whether it was written in a channel of open letters, and while the channel was one."""
    channel_id = await _letter_channel(bot, message.channel, private_threads=False)
    if channel_id is None or channel_id not in bot.settings.discord.open_letter_channel_ids:
        return False
    async with bot.db.read() as tx:
        return await bookmark.was_open(tx, channel_id, message.id)


async def _letter_channel(
    bot: Bot, channel: discord.abc.Snowflake, *, private_threads: bool
) -> int | None:
    """The listed channel that this is, or is a thread of."""
    listed = bot.settings.discord.all_letter_channel_ids
    if channel.id in listed:
        return channel.id
    if listed and isinstance(channel, discord.PartialMessageable):
        # The cache lacks a thread that was archived when the session began.
        with unless_refused():
            channel = await bot.fetch_channel(channel.id)
    if isinstance(channel, discord.Thread) and channel.parent_id in listed:
        return channel.parent_id if private_threads or not channel.is_private() else None
    return None
