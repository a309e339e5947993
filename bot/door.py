"""Discord as a door: keeps the house connected."""

import asyncio
import logging
from collections.abc import Sequence
from typing import NoReturn

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from ajar.bot import addresses, delivery, languages, presence
from ajar.bot.commands.tree import Tree
from ajar.bot.faults import FORESEEN, is_final
from ajar.bot.incoming import handling
from ajar.bot.incoming.backlog import Backlog
from ajar.bot.invite import TOKEN_CURE, bare
from ajar.bot.session import Bot
from ajar.doors.backoff import LONGEST_PAUSE, Backoff, described
from ajar.doors.door import Doorway
from ajar.house.errors import UsageError
from ajar.house.privacy.erasers import Eraser
from ajar.house.settings import Settings
from ajar.house.settings.discord import DiscordSettings
from ajar.house.threads import first_of, until_one_ends
from ajar.mailbox.letter import Address
from ajar.mailbox.outbox import Post

log = logging.getLogger(__name__)

_CONNECTION = 0
_WRONG_TOKEN = f"Discord does not accept the token. {TOKEN_CURE}"
_CLOSED_FOR = {
    4004: _WRONG_TOKEN,
    4014: (
        "Letter channels and the shared channel need the Message Content intent, which is off. "
        "Turn it on at https://discord.com/developers/applications under Bot, Privileged Gateway "
        "Intents, or remove those channels from ajar.toml."
    ),
}


class DiscordDoor:
    name = addresses.DOOR

    def __init__(
        self, settings: Settings, token: str, commands: Sequence[str], erasers: Sequence[Eraser]
    ) -> None:
        channel_id = settings.discord.alarm_channel_id
        in_channel = [addresses.in_channel(channel_id)] if channel_id else []
        self.operators: Sequence[Address] = [*in_channel, addresses.OWNER]
        self._token, self._commands, self._erasers = bare(token), commands, erasers
        self._bot: Bot
        self._online = asyncio.Event()

    async def attend(self, doorway: Doorway) -> NoReturn:
        """It outlasts any outage, and raises `UsageError` for what only an operator can mend."""
        settings, clock = doorway.settings, doorway.db.clock
        Route.BASE = settings.discord.api_url.rstrip("/")
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord.gateway_url)
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        is_discord = settings.discord.api_url == DiscordSettings().api_url
        backlog = Backlog(clock)
        backoff = Backoff(clock, "Discord cannot be reached, and will be tried again", *FORESEEN)
        while True:
            began = clock.elapsed()
            self._bot = bot = Bot(doorway.home, settings, doorway.db, backlog, self._erasers)
            try:
                await self._stay_connected(bot, doorway)
            except Exception as error:
                if cure := _cure(error, is_discord=is_discord or doorway.ready.is_set()):
                    raise UsageError(cure) from error
                # Only a connection that lasted ends the back-off, or a flapping one would not.
                if bot.ws is not None and clock.elapsed() - began > LONGEST_PAUSE:
                    backoff.clear(_CONNECTION)
                backoff.failed(_CONNECTION, error)
            await clock.sleep(backoff.wait(_CONNECTION))

    async def deliver(self, post: Post, text: str) -> None:
        await self._online.wait()
        bot = self._bot
        try:
            await delivery.deliver(bot, post)
        except Exception as error:
            if isinstance(error, FORESEEN) or bot.is_closed():
                raise ConnectionError(described(error)) from error
            raise

    async def _stay_connected(self, bot: Bot, doorway: Doorway) -> NoReturn:
        async with bot:
            await bot.login(self._token)
            try:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(_publish_commands(Tree(bot, self._commands)))
                    tasks.create_task(self._work(bot, doorway))
                    # discord.py still resumes by itself. Its own retries would log a traceback.
                    await bot.connect(reconnect=False)
                    raise ConnectionError("Discord closed the connection.")
            except ExceptionGroup as errors:
                raise first_of(errors) from None
            finally:
                self._online.clear()

    async def _work(self, bot: Bot, doorway: Doorway) -> None:
        await bot.wait_until_ready()
        log.info("Connected to Discord as %s.", bot.user)
        self._online.set()
        doorway.ready.set()
        await until_one_ends(
            handling.attend(bot), presence.keep_showing(bot), presence.keep_typing(bot)
        )


async def _publish_commands(tree: Tree) -> None:
    """Beside the mail and not before it: this request has a daily limit of its own."""
    clock = tree.client.db.clock
    await tree.set_translator(languages.Descriptions())
    backoff = Backoff(clock, "The slash commands are not registered yet", *FORESEEN)
    while True:
        try:
            await tree.sync()
        except Exception as error:
            if isinstance(error, discord.HTTPException) and is_final(error):
                log.warning("Mail works, but Discord refused the commands: %s", described(error))
                return
            backoff.failed(_CONNECTION, error)
            await clock.sleep(backoff.wait(_CONNECTION))
        else:
            return


def _cure(error: Exception, *, is_discord: bool) -> str | None:
    """What to tell the operator, if trying again cannot help."""
    match error:
        case discord.LoginFailure():
            return _WRONG_TOKEN
        case discord.ConnectionClosed(code=code) if code >= 4000:
            return _CLOSED_FOR.get(code, f"Discord refused the connection with the code {code}.")
        case discord.NotFound() if not is_discord:  # Discord itself answers so in an outage
            return f"{Route.BASE} is not Discord's API. Correct or remove discord.api_url."
    return None
