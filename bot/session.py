"""One connection to Discord, with the parts of the house that its handlers need."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import discord

from ajar.bot import bookmark
from ajar.bot.incoming.backlog import Arrived, Backlog, Deleted, Edited, Gap
from ajar.house.database import Database
from ajar.house.errors import StorageError
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser
from ajar.house.settings import Settings

# How long discord.py waits for one more server to be described before it calls itself ready.
GUILD_SECONDS = 2.0
# discord.py sleeps through a rate limit up to this long, and raises on a longer one.
RATE_LIMIT_SECONDS = 30.0


class Bot(discord.Client):
    def __init__(
        self,
        home: Home,
        settings: Settings,
        db: Database,
        backlog: Backlog,
        erasers: Sequence[Eraser],
    ) -> None:
        reads_channels = (
            settings.discord.all_letter_channel_ids or settings.discord.shared_channel_id
        )
        super().__init__(
            intents=discord.Intents(
                guilds=True, messages=True, message_content=bool(reads_channels)
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=GUILD_SECONDS,
            max_ratelimit_timeout=RATE_LIMIT_SECONDS,
        )
        self.home = home
        self.settings = settings
        self.db = db
        self.backlog = backlog
        self.erasers = erasers
        self._adopted: set[asyncio.Task[object]] = set()

    def adopt_handler(self) -> None:
        """Ends the calling task with this connection, or it would outlive the database."""
        task = asyncio.current_task()
        assert task is not None, "discord.py runs each handler in a task"
        self._adopted.add(task)
        task.add_done_callback(self._adopted.discard)

    async def close(self) -> None:
        for task in self._adopted:
            task.cancel()
        await asyncio.gather(*self._adopted, return_exceptions=True)
        await super().close()

    @property
    def user_id(self) -> int:
        assert self.user is not None, "set at login"
        return self.user.id

    @property
    def owner_id(self) -> int:
        """The application's owner. A team's application names a user who is not a person."""
        application = self.application
        assert application is not None, "set at login"
        return (application.team and application.team.owner_id) or application.owner.id

    @property
    def served_guilds(self) -> list[discord.Guild]:
        return [guild for guild in self.guilds if self.serves(guild.id)]

    def serves(self, guild_id: int | None) -> bool:
        """Whether the house listens in this server. None stands for a DM."""
        return guild_id is None or self.settings.discord.guild_id in (None, guild_id)

    async def on_connect(self) -> None:
        """A fresh session. Discord replays what was missed only to a resumed one."""
        self.backlog.heard(Gap())

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if self.serves(guild.id):
            self.backlog.heard(Gap())

    on_guild_join = on_guild_unavailable = on_guild_available

    async def on_message(self, message: discord.Message) -> None:
        self.backlog.heard(Arrived(message.id, message))
        # Not left to the backlog, which a restart empties: nothing else leads to this channel.
        if message.guild is None and message.author.id != self.user_id:
            self.adopt_handler()
            with suppress(StorageError):  # it is kept again with the letter
                async with self.db.write() as tx:
                    await bookmark.keep_dm(tx, message.author.id, message.channel.id)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        self.backlog.heard(Edited(event.message_id, event.message))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self.backlog.heard(Deleted(event.message_id))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            self.backlog.heard(Deleted(message_id))
