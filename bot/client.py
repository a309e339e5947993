"""Keeps the house connected to Discord."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import NoReturn

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from ajar.bot import door
from ajar.bot.backlog import Backlog
from ajar.bot.commands.tree import Tree
from ajar.bot.faults import LONGEST_PAUSE, Backoff, described, is_final
from ajar.bot.invite import TOKEN_CURE, bare
from ajar.bot.poster import Poster
from ajar.bot.session import Bot
from ajar.house.bell import Bell
from ajar.house.clock import Clock
from ajar.house.database import Database
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings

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


async def serve(
    home: Home,
    settings: Settings,
    token: str,
    bell: Bell,
    commands: Sequence[str],
    *,
    ready: Callable[[], None],
    clock: Clock | None = None,
) -> NoReturn:
    """Runs until cancelled, and calls `ready` when first connected.

    It outlasts any outage, and raises `UsageError` for what only an operator can mend.
    """
    Route.BASE = settings.discord.api_url.rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord.gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    announced = False

    def connected() -> None:
        nonlocal announced
        if not announced:
            announced = True
            ready()

    async with Database.open(home.database_file, clock) as db:
        backlog = Backlog(db.clock)
        backoff = Backoff(db.clock, "Discord cannot be reached, and will be tried again")
        while True:
            began = db.clock.elapsed()
            bot = Bot(home, settings, db, backlog)
            try:
                await _stay_connected(bot, bare(token), bell, commands, connected)
            except Exception as error:
                if cure := _cure(error):
                    raise UsageError(cure) from error
                # Only a connection that lasted ends the back-off, or a flapping one would not.
                if bot.ws is not None and db.clock.elapsed() - began > LONGEST_PAUSE:
                    backoff.clear(_CONNECTION)
                backoff.failed(_CONNECTION, error)
            await db.clock.sleep(backoff.wait(_CONNECTION))


async def _stay_connected(
    bot: Bot, token: str, bell: Bell, commands: Sequence[str], connected: Callable[[], None]
) -> NoReturn:
    async with bot:
        await bot.login(token)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_publish_commands(Tree(bot, commands)))
                tasks.create_task(_work(bot, bell, connected))
                # discord.py still resumes by itself. Its own retries would log a traceback each.
                await bot.connect(reconnect=False)
                raise ConnectionError("Discord closed the connection.")
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None


async def _work(bot: Bot, bell: Bell, connected: Callable[[], None]) -> None:
    await bot.wait_until_ready()
    log.info("Connected to Discord as %s.", bot.user)
    connected()
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(door.attend(bot))
        tasks.create_task(Poster(bot, bell).run())


async def _publish_commands(tree: Tree) -> None:
    """Beside the mail and not before it: this request has a daily limit of its own."""
    clock = tree.client.db.clock
    backoff = Backoff(clock, "The slash commands are not registered yet")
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


def _cure(error: Exception) -> str | None:
    """What to tell the operator, if trying again cannot help."""
    match error:
        case discord.LoginFailure():
            return _WRONG_TOKEN
        case discord.ConnectionClosed(code=code) if code >= 4000:
            return _CLOSED_FOR.get(code, f"Discord refused the connection with the code {code}.")
        case discord.NotFound():
            return f"{Route.BASE} is not Discord's API. Correct or remove discord.api_url."
    return None
