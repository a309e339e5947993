"""Puts one post on Discord, each part once, wherever an earlier attempt was cut off."""

import discord

from ajar.bot import bookmark
from ajar.bot.addresses import OWNER
from ajar.bot.faults import is_final
from ajar.bot.session import Bot
from ajar.bot.splitting import as_message, split_post
from ajar.doors.backoff import described
from ajar.doors.door import Undeliverable
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address
from ajar.mailbox.outbox import Part, Post

# Discord drops a message whose nonce it has seen "in the past few minutes".
NONCE_SECONDS = 120

# The letter's message is gone (two codes), or the bot may not read history, which a reply needs.
_CANNOT_REPLY = (10008, 50035, 160002)


async def deliver(bot: Bot, post: Post) -> None:
    """Any error but `Undeliverable` is a passing one, after which it is safe to call this again."""
    letter = int(post.address.message) if post.address.message else None
    async with bot.db.write() as tx:
        parts = await outbox.parts(tx, post)
        if len(parts) == 1 and parts[0].tried_at is None:
            if (texts := split_post(parts[0].text)) != [parts[0].text]:
                await outbox.put_parts(tx, post.id, texts)
            parts = await outbox.parts(tx, post)
        mark = await bookmark.find(tx)
    try:
        channel = bot.get_partial_messageable(await channel_id(bot, post.address))
        before = max(channel.id, letter or 0, mark.handled if mark else 0)
        for part in parts:
            if part.message_id is None:
                async with bot.db.write() as tx:
                    await outbox.trying(tx, part, before)
                with bot.noting_deletion_of(channel.id):
                    message = await _find(bot, channel, part) or await _send(
                        channel, part, letter if part is parts[0] else None, post.purpose == "reply"
                    )
                async with bot.db.write() as tx:
                    await outbox.sent(tx, post, part, message.id)
    except discord.HTTPException as error:
        if is_final(error):
            target = post.address.target
            where = "by DM" if target.startswith("@") else f"in the channel {target}"
            raise Undeliverable(f"{where}, {described(error)}") from error
        raise


async def channel_id(bot: Bot, address: Address) -> int:
    target = address.target
    if not target.startswith("@"):
        return int(target)
    user_id = bot.owner_id if address == OWNER else int(target[1:])
    channel = await bot.create_dm(discord.Object(user_id))
    async with bot.db.write() as tx:
        await bookmark.keep_dm(tx, user_id, channel.id)
    return channel.id


async def _find(
    bot: Bot, channel: discord.PartialMessageable, part: Part
) -> discord.Message | None:
    """The message that an earlier try made. None means that sending is safe."""
    if part.tried_at is None or part.tried_after is None:
        return None
    async for message in channel.history(limit=None, after=discord.Object(part.tried_after)):
        # History carries no nonces, and Discord trims a message's ends.
        as_file = [file.size for file in message.attachments] == [len(part.text.encode())]
        same = as_file or message.content.strip() == part.text.strip()
        if same and message.author.id == bot.user_id:
            async with bot.db.read() as tx:
                if await outbox.posted_as(tx, message.id) is None:
                    return message
    nonce_holds = 0 <= bot.db.clock.now() - part.tried_at < NONCE_SECONDS
    if nonce_holds or not await _may_hide(bot, channel, part.tried_after):
        return None
    raise Undeliverable(
        "it may be there already, and without the permission Read Message History "
        "the bot cannot check"
    )


async def _may_hide(bot: Bot, channel: discord.PartialMessageable, after: int) -> bool:
    """Whether there are newer messages that the bot cannot see: denied history is just empty."""
    if [message async for message in channel.history(limit=1)]:
        return False
    newest = getattr(await bot.fetch_channel(channel.id), "last_message_id", None)
    return newest is not None and newest > after


async def _send(
    channel: discord.PartialMessageable, part: Part, reply_to: int | None, notify: bool
) -> discord.Message:
    if reply_to is not None:
        reference = discord.MessageReference(
            message_id=reply_to, channel_id=channel.id, fail_if_not_exists=False
        )
        try:
            return await channel.send(
                **as_message(part.text),
                nonce=part.nonce,
                reference=reference,
                mention_author=notify,
            )
        except discord.HTTPException as error:
            if error.code not in _CANNOT_REPLY:
                raise
    return await channel.send(**as_message(part.text), nonce=part.nonce)
