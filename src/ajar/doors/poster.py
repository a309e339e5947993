"""Hands one door its posts, in order for each destination, and its operators their alarms."""

import asyncio
import logging
from collections import deque
from typing import NoReturn

from ajar.council.oversight import force
from ajar.doors.backoff import Backoff
from ajar.doors.door import Door, Undeliverable
from ajar.house.audit import alarms, record
from ajar.house.bell import Bell
from ajar.house.database import Database
from ajar.house.errors import StorageError
from ajar.mailbox import outbox
from ajar.mailbox.outbox import Post

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
DESTINATIONS_AT_ONCE = 4

_UNDELIVERED = "discord:undelivered"

Line = tuple[str, bool]
"""A target, and whether the posts are from wakes. Those wait out a pause, while replies go on."""


class Poster:
    def __init__(self, door: Door, db: Database, bell: Bell) -> None:
        self._door, self._db, self._bell = door, db, bell
        self._backoff = Backoff(db.clock, "A post is held up, and will be tried again")
        self._lines: dict[Line, deque[int]] = {}
        self._newest = 0
        self._turns = asyncio.Semaphore(DESTINATIONS_AT_ONCE)

    async def run(self) -> NoReturn:
        """Each destination has a task of its own, so that one rate limit delays no other."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                for post in await self._news():
                    line, self._newest = (post.address.target, post.purpose == "wake"), post.id
                    if line not in self._lines:
                        self._lines[line] = deque()
                        tasks.create_task(self._empty(line))
                    self._lines[line].append(post.id)
                await self._bell.wait(POLL_SECONDS)

    async def finish(self) -> None:
        """Returns once nothing is left to post."""
        while True:
            paused = await self._is_paused()
            async with self._db.read() as tx:
                posts = await outbox.queued_for(tx, self._door.name)
            if all(paused and post.purpose == "wake" for post in posts):
                return
            await self._db.clock.wait(0.1)

    async def _is_paused(self) -> bool:
        async with self._db.read() as tx:
            return await force.paused_by(tx) is not None

    async def _news(self) -> list[Post]:
        try:
            async with self._db.write() as tx:
                for operators in self._door.operators[:1]:
                    for alarm in await alarms.take_untold(tx):
                        key, text = f"alarm:{alarm.id}", f"\N{WARNING SIGN} {alarm.message}"
                        await outbox.queue(tx, key, "alarm", record.HOUSE, operators, text)
                posts = await outbox.queued_for(tx, self._door.name, after=self._newest)
        except StorageError as error:
            self._backoff.failed(self._db, error)
            return []
        self._backoff.clear(self._db)
        return posts

    async def _empty(self, line: Line) -> None:
        while posts := self._lines[line]:
            try:
                while line[1] and await self._is_paused():
                    await self._db.clock.wait(POLL_SECONDS)
                async with self._turns:
                    await self._settle(posts[0])
            except Exception as error:
                self._backoff.failed(line, error)
                await self._db.clock.sleep(self._backoff.wait(line))
            else:
                self._backoff.clear(line)
                posts.popleft()
        del self._lines[line]

    async def _settle(self, number: int) -> None:
        async with self._db.read() as tx:  # afresh, since it may have been erased
            post, text = await outbox.still_queued(tx, number), await outbox.text_of(tx, number)
        if post is None:
            return
        try:
            await self._door.deliver(post, text)
        except Undeliverable as error:
            await self._give_up(post, text, str(error))
            return
        async with self._db.write() as tx:
            await outbox.posted(tx, post)
            if post.purpose == "reply":
                await alarms.clear(tx, _UNDELIVERED)

    async def _give_up(self, post: Post, text: str, cause: str) -> None:
        message = f"Post {post.id} ({post.purpose}) was not delivered: {cause}."
        operators = list(self._door.operators)
        async with self._db.write() as tx:
            await outbox.failed(tx, post, cause)
            if post.purpose != "alarm":
                await alarms.sound(tx, _UNDELIVERED, f"{message} It is kept; see `/status`.")
                return
            # An alarm about a lost alarm would be lost too, so it goes further or nowhere.
            log.warning("%s", message)
            if operators and post.address != operators[-1]:
                key, text = f"{post.key}:owner", f"{text}\n\n{message}"
                await outbox.queue(tx, key, "alarm", post.author, operators[-1], text)
