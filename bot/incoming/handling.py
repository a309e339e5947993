"""Works through the backlog: stores letters and remarks, tells senders, and follows edits."""

from contextlib import suppress
from typing import NoReturn

import discord

from ajar.bot import bookmark, survey
from ajar.bot.addresses import identifier
from ajar.bot.faults import UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, is_final, unless_refused
from ajar.bot.incoming import contents, deletions, remarks, routing
from ajar.bot.incoming.backlog import Arrived, ChannelDeleted, Deleted, Edited, Event, Gap, InDoubt
from ajar.bot.incoming.catch_up import catch_up
from ajar.bot.incoming.remarks import Remark
from ajar.bot.session import Bot
from ajar.house.errors import AjarError, StorageError
from ajar.mailbox import intake, quotations
from ajar.mailbox.outbox import Post

STORED = "\N{INCOMING ENVELOPE}"
REFUSED = "\N{NO ENTRY SIGN}"
POLL_SECONDS = 1.0
PAGE = 100
"""The most messages that Discord gives at once."""


async def attend(bot: Bot) -> NoReturn:
    """An event that fails stays in the backlog, and the bookmark stays behind it."""
    backlog, marked = bot.backlog, 0
    while True:
        if event := backlog.next():
            try:
                await _handle(bot, event)
            except Exception as error:
                backlog.failed(event, error)
            else:
                backlog.done(event)
            continue
        if (handled := backlog.handled) > marked:
            with suppress(StorageError):  # a bookmark left behind costs only a longer search
                async with bot.db.write() as tx:
                    await bookmark.advance(tx, handled)
                marked = handled
        if backlog.next() is None:
            await backlog.bell.wait(POLL_SECONDS)


async def _handle(bot: Bot, event: Event) -> None:
    match event:
        case Gap():
            await catch_up(bot)
            await survey.report(bot)
        case Arrived(message=message):
            await _arrived(bot, message)
        case Edited(message=message):
            await _edited(bot, message)
        case Deleted():
            await _erase(bot, event.id)
        case ChannelDeleted():
            async with bot.db.read() as tx:
                stored = await deletions.stored_in(tx, event.channel_id, deletions.NEWEST)
            for message_id in stored:
                bot.backlog.heard(Deleted(message_id))
        case InDoubt():
            await _look_again(bot, event)


async def _arrived(bot: Bot, message: discord.Message) -> None:
    match await routing.route(bot, message):
        case routing.Letter(answers):
            await _take(bot, message, answers)
        case Remark() as remark:
            stored = await remarks.take(bot, message, remark)
            if remark.is_addressed:
                await _acknowledge(bot, message, STORED if stored else REFUSED)
        case routing.Unsettled():
            raise AjarError("A message answers a post whose delivery is still being checked.")


async def _edited(bot: Bot, message: discord.Message) -> None:
    async with bot.db.read() as tx:
        quoted = await quotations.is_stored(tx, identifier(message.id))
    if quoted and message.edited_at:
        text = await contents.as_quoted(bot, message)
        async with bot.db.write() as tx:
            await quotations.revise(tx, identifier(message.id), text)
    match await routing.as_before(bot, message):
        case routing.Letter():
            await _revise(bot, message)
        case Remark() as remark:
            await remarks.take(bot, message, remark)


async def _take(bot: Bot, message: discord.Message, answers: Post | None) -> None:
    async with bot.db.write() as tx:
        if message.guild is None:
            await bookmark.keep_dm(tx, message.author.id, message.channel.id)
        verdict = await intake.earlier_verdict(tx, identifier(message.id))
    if verdict is None:
        incoming = (await contents.whole(bot, message)).but(
            open=await routing.is_open(bot, message), answers=answers and answers.id
        )
        async with bot.db.write() as tx:
            verdict = await intake.receive(tx, bot.settings, incoming)
    else:
        await _revise(bot, message)
    await _acknowledge(bot, message, STORED if isinstance(verdict, intake.Stored) else REFUSED)


async def _acknowledge(bot: Bot, message: discord.Message, emoji: str) -> None:
    if any(reaction.me and reaction.emoji == emoji for reaction in message.reactions):
        return
    channel = bot.get_partial_messageable(message.channel.id)
    try:
        with bot.noting_deletion_of(channel.id):
            await channel.get_partial_message(message.id).add_reaction(emoji)
    except discord.HTTPException as error:
        if not is_final(error):
            raise
        if error.code in (UNKNOWN_MESSAGE, UNKNOWN_CHANNEL):
            await _erase(bot, message.id)
        elif emoji == STORED:  # a refusal has a notice already
            letter = await contents.outside(bot, message)
            letter = letter.but(open=await routing.is_open(bot, message))
            async with bot.db.write() as tx:
                await intake.send_receipt(tx, letter)


async def _revise(bot: Bot, message: discord.Message) -> None:
    # Discord also reports a pin as an update, and a link's preview, which comes a moment later.
    async with bot.db.read() as tx:
        key = identifier(message.id)
        previewed = message.embeds and await intake.is_unopened(tx, key)
        if not (previewed or (message.edited_at and await intake.is_waiting(tx, key))):
            return
    incoming = await contents.whole(bot, message)
    async with bot.db.write() as tx:
        await intake.revise(tx, bot.settings, incoming)


async def _erase(bot: Bot, message_id: int) -> None:
    async with bot.db.write() as tx:
        await deletions.erase(tx, message_id)


async def _look_again(bot: Bot, doubt: InDoubt) -> None:
    """One page of history at a time, so that new mail never waits for a long correspondence."""
    async with bot.db.read() as tx:
        stored = await deletions.stored_in(tx, doubt.channel_id, doubt.newest, PAGE + 1)
    if not stored:
        return
    # Lost access says nothing of what the sender wants, and accepted mail is never dropped.
    with unless_refused(), bot.noting_deletion_of(doubt.channel_id):
        channel = bot.get_channel(doubt.channel_id) or await bot.fetch_channel(doubt.channel_id)
        assert isinstance(channel, discord.abc.Messageable), "a message was written in it"
        history = channel.history(limit=PAGE, before=discord.Object(stored[0] + 1))
        page = {message.id: message async for message in history}
        oldest = min(*page, stored[0]) if len(page) == PAGE else 0
        for message_id in stored[:PAGE]:
            if message_id < oldest:
                break
            try:  # history that is denied is just empty, so only this shows a deletion
                message = page.get(message_id) or await channel.fetch_message(message_id)
            except discord.NotFound as error:
                if error.code != UNKNOWN_MESSAGE:
                    raise
                await _erase(bot, message_id)
            else:
                if message.edited_at:
                    await _edited(bot, message)
            newest = message_id - 1
        bot.backlog.heard(InDoubt(doubt.channel_id, newest))
