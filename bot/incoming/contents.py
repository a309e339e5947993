"""Turns all that a person sees in a message into a letter at the door."""

import hashlib
from collections.abc import Iterable, Iterator

import discord
from discord import components

from ajar.bot import languages
from ajar.bot.addresses import DM_PLACE, identifier, in_channel
from ajar.bot.incoming import attachments, markup
from ajar.bot.session import Bot
from ajar.house.messages import say
from ajar.house.text import one_line
from ajar.mailbox import files, intake
from ajar.mailbox.files.enclosing import enclose, unreadable
from ajar.mailbox.files.uploads import Upload
from ajar.mailbox.intake import Incoming
from ajar.mailbox.quotations import CHARACTERS, Quotation

_WITHHELD = "[In reply to another member's message, which you may not see]"

Piece = discord.Message | discord.MessageSnapshot


def sender_id(message: discord.Message) -> str:
    """Many people may write through one webhook, each under a name and a picture of their own."""
    author = message.author
    if message.webhook_id is None or message.webhook_id == message.application_id:
        return identifier(author.id)
    persona = ascii((author.name, author.avatar and author.avatar.key))
    return f"{identifier(author.id)}/{hashlib.sha256(persona.encode()).hexdigest()[:12]}"


async def outside(bot: Bot, message: discord.Message) -> Incoming:
    """Who sent it and where, with no body yet."""
    return Incoming(
        sender_id=sender_id(message),
        sender=message.author.display_name,
        place=DM_PLACE if message.guild is None else identifier(message.channel.id),
        body="",
        key=identifier(message.id),
        address=in_channel(message.channel.id, message.id),
        private=message.guild is None,
        sent_at=message.created_at.timestamp(),
        language=await languages.of_member(bot, message.author.id),
        from_bot=message.author.bot,
    )


async def whole(bot: Bot, message: discord.Message, *, quotations: bool = True) -> Incoming:
    """With its body. Without `quotations` it holds no other message's text, and no picture."""
    letter = await outside(bot, message)
    quoted = await _quoted(bot, message) if quotations else None
    seen = [*_seen(bot, message, markup.without_the_call(bot, message))]
    for forward in message.message_snapshots:
        hidden = ["[A forwarded message: left out]"]
        seen += _seen(bot, forward, f"[Forwarded]\n{forward.content}") if quotations else hidden

    texts = iter(await markup.spelt(bot, message, [p for p in seen if isinstance(p, str)]))
    parts = [next(texts).strip("\n") if isinstance(part, str) else part for part in seen]
    if bot.backlog.is_overdue(message):
        parts = [part if isinstance(part, str) else attachments.last_try(part) for part in parts]
    async with bot.db.read() as tx:
        taken = quotations and not await intake.is_blocked(tx, letter.sender_id)
        known = await files.of_message(tx, letter.key) if taken else None
    letter = await enclose(bot.settings, letter, parts, known)
    if letter.oversized or letter.objection:
        return letter
    body = letter.body
    if not (body or message.content or message.guild is None or bot.intents.message_content):
        return letter.but(objection=say(letter.language, "letter.hidden"))
    if isinstance(quoted, str):
        return letter.but(body=f"{body}\n\n{quoted}".lstrip())
    return letter.but(body=body or ("[Only a mention]" if quoted else ""), quoted=quoted)


async def as_quoted(bot: Bot, message: discord.Message) -> str:
    """Its text and that of its embeds, without its files or what it forwards."""
    shown = [part for part in _seen(bot, message, message.content) if isinstance(part, str)]
    return one_line(" ".join(await markup.spelt(bot, message, shown)), CHARACTERS)


async def _quoted(bot: Bot, message: discord.Message) -> Quotation | str | None:
    """The message that Discord shows above a reply, or a line that says why she cannot have it."""
    other = message.reference and message.reference.resolved
    if not isinstance(other, discord.Message) or other.author.id == bot.user_id:
        return None
    async with bot.db.read() as tx:
        sealed = await intake.earlier_verdict(tx, identifier(other.id))
        if sealed or await intake.is_blocked(tx, sender_id(other)):
            return None if sender_id(other) == sender_id(message) else _WITHHELD
    text = await as_quoted(bot, other)
    name = one_line(other.author.display_name, intake.NAME_CHARACTERS)
    return Quotation(identifier(other.id), sender_id(other), name, text) if text else None


def _seen(bot: Bot, piece: Piece, content: str) -> Iterator[str | Upload]:
    """In the order in which Discord shows it."""
    thread = getattr(piece, "channel", None)
    if isinstance(piece, discord.Message) and isinstance(thread, discord.Thread):
        yield f"[Title] {thread.name}" if thread.id == piece.id else ""  # a forum's post
    yield content
    yield from (attachments.attached(bot, file) for file in piece.attachments)
    yield from (_embed(bot, embed) for embed in piece.embeds if not piece.flags.suppress_embeds)
    yield from _components(bot, piece.components, {file.filename for file in piece.attachments})
    yield from (f"[Sticker {sticker.name}]" for sticker in piece.stickers)
    if isinstance(piece, discord.Message):
        if poll := piece.poll:
            answers = (f"- {_joined(answer.emoji, answer.text)}" for answer in poll.answers)
            yield "\n".join([f"[Poll] {poll.question}", *answers])
        if piece.activity:
            yield f"[An invitation to {piece.application.name if piece.application else 'join'}]"


def _embed(bot: Bot, embed: discord.Embed) -> str:
    # Rich embeds are how bots and webhooks write. Any other kind is the preview of a link.
    is_card = embed.type in ("rich", None)
    lines = [
        embed.author.name,
        _joined(embed.title, is_card and embed.url and f"({embed.url})"),
        embed.description,
        *(f"{field.name}: {field.value}" for field in embed.fields),
        is_card and (embed.image.url or embed.thumbnail.url) and unreadable("Picture"),
        embed.footer.text,
        embed.timestamp and markup.when(bot, embed.timestamp.timestamp()),
    ]
    text = "\n".join(str(line) for line in lines if line)
    return text and (text if is_card else f"[Preview of a link]\n{text}")


def _components(bot: Bot, parts: Iterable[object], attached: set[str]) -> Iterator[str | Upload]:
    for part in parts:
        match part:
            case components.TextDisplay():
                yield part.content
            case components.ActionRow() | components.Container():
                yield from _components(bot, part.children, attached)
            case components.SectionComponent():
                yield from _components(bot, [*part.children, part.accessory], attached)
            case components.MediaGalleryComponent():
                yield from _components(bot, part.items, attached)
            case components.ThumbnailComponent() | components.MediaGalleryItem():
                yield unreadable("Picture", part.description)
            case components.Button():
                yield f"[Button {_joined(part.emoji, part.label, part.url)}]"
            case components.SelectMenu():
                options = (
                    f"- {_joined(one.emoji, one.label, one.description and f'({one.description})')}"
                    for one in part.options
                )
                yield "\n".join([_joined("[Menu]", part.placeholder), *options])
            case components.FileComponent() if part.name not in attached:
                name = part.name or "a file"
                # Only an upload is fetched, and never an address that its writer chose.
                if part.media.attachment_id and part.size is not None:
                    yield attachments.at_address(
                        bot, name, part.size, part.media.url, part.media.content_type
                    )
                else:
                    yield unreadable(f"Attachment {name}")


def _joined(*words: object) -> str:
    return " ".join(str(word) for word in words if word)
