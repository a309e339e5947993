"""Turns a message, with its forwards and attachments, into a letter at the door."""

import email.message
import io
import re

import discord

from ajar.bot.session import Bot
from ajar.house.text import one_line
from ajar.mailbox.intake import Incoming
from ajar.mailbox.letter import Address

# A `/letter` is answered by DM, so both belong to one correspondence.
DM_PLACE = "discord:dm"

_BYTES_PER_CHARACTER = 4
_LONG_PASTE = "message.txt"
_MENTION = re.compile(r"<(?:@[!&]?|#)([0-9]{1,20})>")
_HIDDEN = (
    "Discord did not let the bot see the text. Mention the bot itself and not its role, "
    "reply with the ping on, or send a DM."
)

Piece = discord.Message | discord.MessageSnapshot


def identifier(snowflake: int) -> str:
    """A sender's, a place's or a message's id among those of all doors."""
    return f"discord:{snowflake}"


def outside(message: discord.Message) -> Incoming:
    """Who sent it and where, with no body yet."""
    return Incoming(
        sender_id=identifier(message.author.id),
        sender=message.author.display_name,
        place=DM_PLACE if message.guild is None else identifier(message.channel.id),
        body="",
        key=identifier(message.id),
        address=Address(message.channel.id, message.id),
        private=message.guild is None,
        from_bot=message.author.bot,
    )


async def whole(bot: Bot, message: discord.Message, *, forwards: bool = True) -> Incoming:
    """With its body. Text files are downloaded unless they cannot be within the limit."""
    pieces: list[Piece] = [message, *(message.message_snapshots if forwards else ())]
    size = sum(file.size for piece in pieces for file in piece.attachments if _charset(file))
    # One character more is allowed for a byte-order mark.
    if size > _BYTES_PER_CHARACTER * (bot.settings.mail.max_characters + 1):
        return outside(message).but(oversized=True)

    paragraphs = [_with_names(bot, message), *await _enclosures(bot, message)]
    for forward in pieces[1:]:
        paragraphs += [f"[Forwarded]\n{forward.content}", *await _enclosures(bot, forward)]
    if message.message_snapshots and not forwards:
        paragraphs.append("[A forwarded message: left out]")
    body = "\n\n".join(filter(None, paragraphs))
    if not (body or message.content or message.guild is None or bot.intents.message_content):
        return outside(message).but(objection=_HIDDEN)
    return outside(message).but(body=body)


def _with_names(bot: Bot, message: discord.Message) -> str:
    """The text with mentions as a reader sees them, less the one that opens it to call the bot."""
    names = {user.id: f"@{user.display_name}" for user in message.mentions}
    names |= {role.id: f"@{role.name}" for role in message.role_mentions}
    # Naming any channel by its id would tell the sender of channels hidden from them.
    names |= {
        channel.id: f"#{channel.name}"
        for channel in message.channel_mentions
        if channel.id == message.channel.id or _is_public(channel)
    }
    role = message.guild and message.guild.self_role
    text = message.content
    if (call := _MENTION.match(text)) and int(call[1]) in (bot.user_id, role and role.id):
        text = text[call.end() :].lstrip(",:").lstrip()
    return _MENTION.sub(lambda found: names.get(int(found[1]), found[0]), text)


def _is_public(channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    if isinstance(channel, discord.Thread):
        return False
    return channel.permissions_for(channel.guild.default_role).view_channel


async def _enclosures(bot: Bot, piece: Piece) -> list[str]:
    # Rich embeds are how bots and webhooks write. Any other kind is the preview of a link.
    cards = [embed for embed in piece.embeds if embed.type == "rich"]
    return [
        *("\n".join(filter(None, (card.title, card.description))) for card in cards),
        *[await _attached(bot, file) for file in piece.attachments],
        *(_unreadable("Sticker", sticker.name) for sticker in piece.stickers),
    ]


async def _attached(bot: Bot, file: discord.Attachment) -> str:
    charset = _charset(file)
    if charset is None:
        return _unreadable("Attachment", file.filename)
    try:
        # Not `file.read()`: after a retry, the connection that brought the message may be closed.
        data = await bot.http.get_from_cdn(file.url)
        text = io.TextIOWrapper(io.BytesIO(data), charset).read().removeprefix("\ufeff")
    except (discord.NotFound, discord.Forbidden, UnicodeError, LookupError):
        return _unreadable("Attachment", file.filename)
    if file.filename == _LONG_PASTE:
        return text
    return f"[Attachment {one_line(file.filename, 100)}]\n{text}"


def _charset(file: discord.Attachment) -> str | None:
    """The encoding of a text file, as Discord declares it. None for any other file."""
    header = email.message.Message()
    header["Content-Type"] = file.content_type or "application/octet-stream"
    return header.get_content_charset("utf-8" if header.get_content_maintype() == "text" else None)


def _unreadable(kind: str, name: str) -> str:
    return f"[{kind} {one_line(name, 100)}: not readable]"
