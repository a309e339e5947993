"""Empties the outbox, in order within each channel, and sends operators their alarms."""

import asyncio
import logging
from collections import defaultdict
from typing import NoReturn

from ajar.bot.delivery import Undeliverable, deliver
from ajar.bot.faults import Backoff
from ajar.bot.session import Bot
from ajar.house.audit import alarms, record
from ajar.house.bell import Bell
from ajar.house.errors import StorageError
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address
from ajar.mailbox.outbox import Post

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
CHANNELS_AT_ONCE = 4

_UNDELIVERED = "discord:undelivered"
_DATABASE = 0  # its key in the back-off, which no channel or user has


class Poster:
    def __init__(self, bot: Bot, bell: Bell) -> None:
        self._bot = bot
        self._bell = bell
        self._backoff = Backoff(bot.db.clock, "A post is held up, and will be tried again")
        self._busy: set[int] = set()
        self._turns = asyncio.Semaphore(CHANNELS_AT_ONCE)

    async def run(self) -> NoReturn:
        """Each destination has a task of its own, so that one rate limit delays no other."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                # Copied first: what is read about a destination in hand may be out of date.
                busy = set(self._busy)
                for destination, posts in (await self._queued()).items():
                    if destination not in busy and not self._backoff.wait(destination):
                        self._busy.add(destination)
                        tasks.create_task(self._post(destination, posts))
                await self._bell.wait(POLL_SECONDS)

    async def _queued(self) -> dict[int, list[Post]]:
        channel_id = self._bot.settings.discord.alarm_channel_id
        operators = Address(channel_id) if channel_id else Address(user_id=self._bot.owner_id)
        try:
            async with self._bot.db.write() as tx:
                for alarm in await alarms.take_untold(tx):
                    text = f"\N{WARNING SIGN} {alarm.message}"
                    await outbox.queue(
                        tx, f"alarm:{alarm.id}", "alarm", record.HOUSE, operators, text
                    )
                posts = await outbox.unposted(tx, "queued")
        except StorageError as error:
            self._backoff.failed(_DATABASE, error)
            return {}
        self._backoff.clear(_DATABASE)
        queued = defaultdict(list)
        for post in posts:
            queued[post.address.channel_id or post.address.user_id or 0].append(post)
        return queued

    async def _post(self, destination: int, posts: list[Post]) -> None:
        try:
            for post in posts:
                async with self._turns:
                    await self._settle(post)
                self._backoff.clear(destination)
        except Exception as error:
            self._backoff.failed(destination, error)
        self._busy.remove(destination)
        self._bell.ring()

    async def _settle(self, post: Post) -> None:
        try:
            await deliver(self._bot, post)
        except Undeliverable as error:
            await self._give_up(post, str(error))
        else:
            if post.purpose == "reply":
                async with self._bot.db.write() as tx:
                    await alarms.clear(tx, _UNDELIVERED)

    async def _give_up(self, post: Post, cause: str) -> None:
        channel_id = post.address.channel_id
        where = f"to the channel {channel_id}" if channel_id else "by DM"
        message = f"Post {post.id} ({post.purpose}) was not delivered {where}: {cause}."
        async with self._bot.db.write() as tx:
            await outbox.failed(tx, post, cause)
            if post.purpose != "alarm":
                await alarms.sound(tx, _UNDELIVERED, f"{message} It is kept; see `/status`.")
                return
            # An alarm about a lost alarm would be lost too, so it goes to the owner or nowhere.
            log.warning("%s", message)
            if channel_id is not None:
                text = "".join(part.text for part in await outbox.parts(tx, post))
                owner = Address(user_id=self._bot.owner_id)
                await outbox.queue(
                    tx, f"{post.key}:owner", "alarm", post.author, owner, f"{text}\n\n{message}"
                )
