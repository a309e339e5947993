"""One connection to Discord, with the parts of the house that its handlers need."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import discord

from ajar.bot import bookmark
from ajar.bot.faults import UNKNOWN_CHANNEL
from ajar.bot.incoming.backlog import Arrived, Backlog, ChannelDeleted, Deleted, Edited, Gap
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
        self._server_id: int | None = None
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

    async def setup_hook(self) -> None:
        async with self.db.read() as tx:
            mark = await bookmark.find(tx)
        self._server_id = self.settings.discord.guild_id or (mark.guild_id if mark else None)

    @property
    def server_id(self) -> int | None:
        """The one that is named or was served before, else the only one that could be meant."""
        if self._server_id is None:
            ours, guilds = self.settings.discord, list(self.guilds)
            named = {*ours.all_letter_channel_ids, ours.shared_channel_id, ours.alarm_channel_id}
            named.add(ours.diary_channel_id)
            if len(guilds) > 1:
                guilds = [one for one in guilds if named & {place.id for place in one.channels}]
            self._server_id = guilds[0].id if len(guilds) == 1 else None
        return self._server_id

    @property
    def server(self) -> discord.Guild | None:
        return self.get_guild(self.server_id or 0)

    def serves(self, guild_id: int | None) -> bool:
        """Whether the house listens in this server. None stands for a DM."""
        return guild_id in (None, self.server_id)

    @contextmanager
    def noting_deletion_of(self, channel_id: int) -> Iterator[None]:
        try:
            yield
        except discord.HTTPException as error:
            if error.code == UNKNOWN_CHANNEL:
                self.backlog.heard(ChannelDeleted(channel_id))
            raise

    async def on_connect(self) -> None:
        """A fresh session. Discord replays what was missed only to a resumed one."""
        self.backlog.heard(Gap())

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if self.serves(guild.id):
            self.backlog.heard(Gap())

    on_guild_unavailable = on_guild_available

    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Whichever server it is, so that operators hear of it."""
        self.backlog.heard(Gap())

    on_guild_remove = on_guild_join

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

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self.backlog.heard(ChannelDeleted(event.thread_id))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self.backlog.heard(ChannelDeleted(channel.id))
        # Its archived threads went with it, and only asking for each shows that.
        if isinstance(channel, discord.TextChannel | discord.ForumChannel):
            await self.on_guild_available(channel.guild)
