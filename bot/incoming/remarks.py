"""Members' messages that are not letters: talk in the room, and answers to a resident's post."""

from dataclasses import dataclass

import discord

from ajar.bot.addresses import identifier
from ajar.bot.incoming import contents
from ajar.bot.session import Bot
from ajar.council import wire
from ajar.house.database import Transaction
from ajar.mailbox import intake
from ajar.mailbox.intake import Incoming
from ajar.mailbox.outbox import Post
from ajar.residents import room


@dataclass(frozen=True)
class Remark:
    answers: Post | None = None
    """A transmission or a wake's post, which makes it a return or a message for that resident."""


async def is_known(tx: Transaction, message_id: int) -> bool:
    return bool(await tx.row("SELECT 1 FROM discord_remarks WHERE message_id = ?", message_id))


async def take(bot: Bot, message: discord.Message, remark: Remark) -> bool:
    """Stores it, or its edit, once. Says whether the message is stored."""
    edited_at = message.edited_at.timestamp() if message.edited_at else 0
    async with bot.db.read() as tx:
        known = await tx.row("SELECT * FROM discord_remarks WHERE message_id = ?", message.id)
    if known and (known["state"] != "stored" or known["edited_at"] >= edited_at):
        return bool(known["state"] == "stored")

    # What is forwarded may be a letter, or Nova's reply to one.
    incoming = await contents.whole(bot, message, quotations=False)
    async with bot.db.write() as tx:
        why = await objection(tx, bot, incoming)
        why = why or await _store(tx, bot, message, incoming, remark, is_edit=bool(known))
        if why and remark.answers:
            await intake.tell_refusal(tx, incoming, why)
        stored = bool(known or not why)
        await _remember(tx, message, edited_at, "stored" if stored else "refused")
    return stored


async def withdraw(tx: Transaction, message_id: int) -> None:
    await tx.run("UPDATE discord_remarks SET state = 'deleted' WHERE message_id = ?", message_id)
    await wire.withdraw(tx, identifier(message_id))
    await room.withdraw(tx, identifier(message_id))


async def objection(tx: Transaction, bot: Bot, incoming: Incoming) -> str | None:
    """A sentence for the sender."""
    limit = bot.settings.mail.max_characters
    if await intake.is_blocked(tx, incoming.sender_id):
        return "This was not stored: an operator has blocked new messages from you."
    if incoming.oversized or len(incoming.body) > limit:
        return f"This was not stored: a message may have at most {limit:,} characters."
    if not incoming.body.strip():
        return f"This was not stored. {incoming.objection or 'It is empty.'}"
    return None


async def _store(
    tx: Transaction,
    bot: Bot,
    message: discord.Message,
    incoming: Incoming,
    remark: Remark,
    *,
    is_edit: bool,
) -> str | None:
    """Returns a sentence for the sender if it did not reach whom it was for."""
    post, key, text = remark.answers, identifier(message.id), incoming.body
    sender = incoming.sender_id, incoming.sender
    addressee = room.author_of(post) if post and post.purpose == "wake" else None
    refusal = None
    if is_edit:
        await room.edit(tx, key, text)
    elif addressee or message.channel.id == bot.settings.discord.shared_channel_id:
        at = message.created_at.timestamp()
        said = room.Said(key, *sender, at, text, addressee, private=message.guild is None)
        refusal = await room.hear(tx, said)
    if post is None or post.purpose == "wake":
        return refusal.why if refusal else None
    await wire.withdraw(tx, key)  # an edit replaces a return that is still sealed
    if await wire.member_answers(tx, post, key, *sender, text):
        return None
    most = wire.RETURNS_PER_TRANSMISSION
    return f"This will not reach {post.author}: her message has {most} answers, which is the limit."


async def _remember(
    tx: Transaction, message: discord.Message, edited_at: float, state: str
) -> None:
    await tx.run(
        "INSERT OR REPLACE INTO discord_remarks VALUES (?, ?, ?, ?)",
        message.id,
        message.channel.id,
        edited_at,
        state,
    )
    await tx.run(
        "DELETE FROM discord_remarks WHERE message_id <="
        " (SELECT message_id FROM discord_remarks ORDER BY 1 DESC LIMIT 1 OFFSET ?)",
        2 * room.KEPT,
    )
