"""Members' messages that are not letters: talk in the room, and answers to a resident's post."""

from dataclasses import dataclass

import discord

from ajar.bot.addresses import identifier
from ajar.bot.incoming import contents
from ajar.bot.session import Bot
from ajar.council import wire
from ajar.house.database import Transaction
from ajar.house.messages import say
from ajar.mailbox import intake
from ajar.mailbox.intake import Incoming
from ajar.mailbox.outbox import Post
from ajar.residents import room


@dataclass(frozen=True)
class Remark:
    answers: Post | None = None
    """A transmission or a wake's post, which makes it a return or a message for that resident."""
    calls: str | None = None
    """The section name of the resident whom it calls by name."""

    @property
    def is_addressed(self) -> bool:
        return bool(self.answers or self.calls)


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
        if why and remark.is_addressed:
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
    limit, language = bot.settings.mail.max_characters, incoming.language
    if await intake.is_blocked(tx, incoming.sender_id):
        return say(language, "remark.blocked")
    if incoming.oversized or len(incoming.body) > limit:
        return say(language, "remark.too_long", count=limit)
    if incoming.objection:
        return say(language, "remark.unfit", why=incoming.objection)
    return None if incoming.body.strip() else say(language, "remark.empty")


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
    addressee = room.author_of(post) if post and post.purpose == "wake" else remark.calls
    in_room = message.channel.id == bot.settings.discord.shared_channel_id
    refusal = None
    if is_edit:
        await room.edit(tx, key, text)
    elif addressee or in_room:
        # She posts in the room, whose readers may not see the channel where she was called.
        private = not in_room if remark.calls else message.guild is None
        said = room.Said(key, *sender, message.created_at.timestamp(), text, addressee, private)
        refusal = await room.hear(tx, said, incoming.language)
        if remark.calls and private and not refusal:
            notice = say(
                incoming.language, "remark.private", name=bot.settings.name_of(remark.calls)
            )
            await intake.notify(tx, incoming, f"welcome:{sender[0]}:{remark.calls}", notice)
    if post is None or post.purpose == "wake":
        return refusal.why if refusal else None
    await wire.withdraw(tx, key)  # an edit replaces a return that is still sealed
    if await wire.member_answers(tx, post, key, *sender, text):
        return None
    most = wire.RETURNS_PER_TRANSMISSION
    return say(incoming.language, "remark.wire_full", name=post.author, count=most)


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
