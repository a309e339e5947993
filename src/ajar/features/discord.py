"""The Discord door."""

import re
from functools import partial

from ajar.bot.invite import TOKEN_CURE, bare
from ajar.doors.door import Door
from ajar.features.feature import Feature
from ajar.house.database import Transaction
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser, Person
from ajar.house.settings import Settings
from ajar.upkeep.reachable import status_of


def doors(home: Home, settings: Settings) -> list[Door]:
    if (token := home.secret("DISCORD_TOKEN")) is None:
        _refuse_a_misnamed_token(home, settings)
        return []
    from ajar.bot.door import DiscordDoor  # slow to import
    from ajar.features import ERASERS, SLASH_COMMANDS

    return [DiscordDoor(settings, token, SLASH_COMMANDS, ERASERS)]


def _refuse_a_misnamed_token(home: Home, settings: Settings) -> None:
    keys = {(model.key_name or "").upper() for model in settings.models.values()}
    for name in home.secrets().keys() - keys:
        if re.fullmatch(r"(DISCORD)?[_-]?(BOT|API)?[_-]?(TOKEN|KEY)", name):
            raise UsageError(f"{home.secrets_file} sets {name}. The bot needs it as DISCORD_TOKEN.")


async def check(home: Home, settings: Settings) -> str:
    """Asks the HTTP API alone, since Discord rations logins to its gateway."""
    discord, token = settings.discord, home.secret("DISCORD_TOKEN")
    channels = {
        *discord.all_letter_channel_ids,
        discord.shared_channel_id,
        discord.diary_channel_id,
        discord.alarm_channel_id,
    }
    if token is None:
        if any(channels) or discord.guild_id:
            raise AjarError(f"[discord] is set, but not its token. Add it to {home.secrets_file}.")
        return "There is no token, so the terminal is the door."

    async def status(path: str) -> int:
        headers = {"Authorization": f"Bot {bare(token)}"}
        return await status_of(discord.api_url.rstrip("/") + path, headers, "discord.api_url")

    if (answer := await status("/users/@me")) != 200:
        cure = TOKEN_CURE if answer == 401 else "Check discord.api_url."
        raise AjarError(f"Discord does not accept the token (HTTP {answer}). {cure}")
    for channel in sorted(filter(None, channels)):
        if await status(f"/channels/{channel}") in (403, 404):
            raise AjarError(
                f"The bot cannot see the channel {channel}. "
                "Give it View Channel there, or copy the id again."
            )
    return "It accepts the token, and the bot can see its channels."


async def _forget(tx: Transaction, sender_id: str) -> Person:
    await tx.run("DELETE FROM discord_dms WHERE 'discord:' || user_id = ?", sender_id)
    await tx.run("DELETE FROM discord_languages WHERE 'discord:' || user_id = ?", sender_id)
    return Person()


FEATURE = Feature(
    doors=doors,
    checks=lambda home, settings: {"discord": partial(check, home, settings)},
    wiring=lambda home, _: {"door": "discord" if home.secret("DISCORD_TOKEN") else "terminal"},
    eraser=Eraser(
        held={"language": "SELECT language FROM discord_languages WHERE 'discord:' || user_id = ?"},
        take=_forget,
        taken="discord_languages.language",
    ),
)
