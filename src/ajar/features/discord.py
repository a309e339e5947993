"""The Discord door."""

from functools import partial

from ajar.bot.invite import TOKEN_CURE, bare
from ajar.features.feature import Feature
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.upkeep.reachable import status_of


async def check(home: Home, settings: Settings) -> str:
    """Asks the HTTP API alone, since Discord rations logins to its gateway."""
    discord, token = settings.discord, home.secret("DISCORD_TOKEN")
    channels = {*discord.letter_channel_ids, discord.shared_channel_id, discord.alarm_channel_id}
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


FEATURE = Feature(
    checks=lambda home, settings: {"discord": partial(check, home, settings)},
    wiring=lambda home, _: {"door": "discord" if home.secret("DISCORD_TOKEN") else "terminal"},
)
