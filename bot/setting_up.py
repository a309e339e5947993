"""What `ajar init` asks of Discord. It uses HTTP alone, since gateway logins are rationed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import discord
from discord.http import Route

from ajar.bot.faults import FORESEEN
from ajar.bot.invite import TOKEN_CURE, bare
from ajar.doors.backoff import described
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings.discord import DiscordSettings

ANSWER_SECONDS = 45
TEST_POST = "This is a test from `ajar init`."
OWNER_POST = f"{TEST_POST} The house's alarms will come to you here."


@dataclass(frozen=True)
class Server:
    """Names, by id."""

    channels: dict[int, str]
    forums: set[int]
    private: set[int]
    roles: dict[int, str]


@dataclass(frozen=True)
class Account:
    settings: DiscordSettings
    token: str

    async def servers(self) -> dict[int, str]:
        async with self._client() as client:
            return {one.id: one.name async for one in client.fetch_guilds()}

    async def server(self, guild_id: int) -> Server:
        async with self._client() as client:
            guild = await client.fetch_guild(guild_id)
            kinds = discord.TextChannel | discord.ForumChannel
            places = [one for one in await guild.fetch_channels() if isinstance(one, kinds)]
        places.sort(key=lambda place: (place.position, place.id))
        roles = [one for one in guild.roles if not (one.is_default() or one.is_bot_managed())]
        return Server(
            {place.id: f"#{place.name}" for place in places},
            {place.id for place in places if isinstance(place, discord.ForumChannel)},
            {one.id for one in places if not one.permissions_for(guild.default_role).view_channel},
            {role.id: role.name for role in reversed(roles)},
        )

    async def allow_reading(self) -> bool:
        """Turns the Message Content intent on. Returns whether it was off."""
        async with self._client() as client:
            application = await client.application_info()
            flags = application.flags
            if flags.gateway_message_content or flags.gateway_message_content_limited:
                return False
            flags.gateway_message_content_limited = True
            try:
                await application.edit(flags=flags)
            except discord.HTTPException:
                raise AjarError(
                    "Turn on Message Content Intent at "
                    f"https://discord.com/developers/applications/{application.id}/bot, "
                    "or the bot cannot read its channels."
                ) from None
        return True

    async def lacks_in(self, channel_id: int) -> str | None:
        """Posts there, reads that back, reacts and deletes it. Names the permission that fails."""
        async with self._client() as client:
            needs, post = "View Channel", None
            try:
                channel = await client.fetch_channel(channel_id)
                if not isinstance(channel, discord.abc.Messageable):  # a forum has only threads
                    return None
                needs = "Send Messages"
                post = await channel.send(TEST_POST, silent=True)
                needs = "Read Message History"
                await channel.fetch_message(post.id)
                needs = "Add Reactions"
                await post.add_reaction("📨")
            except (discord.Forbidden, discord.NotFound):
                return needs
            finally:
                with suppress(discord.HTTPException):
                    await post.delete() if post else None
        return None

    async def reaches_owner(self) -> bool:
        async with self._client() as client:
            application = await client.application_info()
            team_owner = application.team and application.team.owner_id
            try:
                owner = await client.create_dm(discord.Object(team_owner or application.owner.id))
                await owner.send(OWNER_POST)
            except discord.Forbidden:
                return False
        return True

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[discord.Client]:
        Route.BASE = self.settings.api_url.rstrip("/")
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        try:
            async with (
                asyncio.timeout(ANSWER_SECONDS),
                discord.Client(intents=discord.Intents(guilds=True)) as client,
            ):
                await client.login(bare(self.token))
                yield client
        except discord.LoginFailure:
            raise UsageError(f"Discord does not accept the token. {TOKEN_CURE}") from None
        except (*FORESEEN, OSError) as error:
            raise AjarError(f"Discord could not be asked: {described(error)}") from None
