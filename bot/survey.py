"""Compares the `[discord]` settings with what the bot can really see and do."""

from collections.abc import Iterator

import discord

from ajar.bot.session import Bot
from ajar.house.audit import alarms

_CAUSE = "discord:settings"
_TO_POST = ("view_channel", "send_messages", "read_message_history")


async def report(bot: Bot) -> None:
    """A wrong id would otherwise look like a quiet server."""
    found = " ".join(problems(bot))
    async with bot.db.write() as tx:
        sounding = {alarm.cause: alarm.message for alarm in await alarms.sounding(tx)}
        if sounding.get(_CAUSE) != found:
            await alarms.clear(tx, _CAUSE)
        if found:
            await alarms.sound(tx, _CAUSE, found)


def problems(bot: Bot) -> Iterator[str]:
    settings, guild = bot.settings.discord, bot.server
    if not settings.guild_id and (others := [one for one in bot.guilds if one is not guild]):
        serving = f"only the server {guild.id}" if guild else "no server"
        ignored = ", ".join(str(one.id) for one in others[:5])
        yield (
            f"The house serves {serving}, and ignores {ignored}, which the bot is in. "
            "Set discord.guild_id in ajar.toml to the one that it should serve."
        )
    elif guild is None:
        which = f"the server {settings.guild_id} (guild_id)" if settings.guild_id else "any server"
        yield f"The bot is not in {which}. Invite it with the link that `ajar init` prints."
    if guild is None:
        return
    role = settings.operator_role_id
    if role and not guild.get_role(role):
        yield f"discord.operator_role_id: the server has no role {role}. Copy its id again."
    for key, channel_id in (
        *(("letter_channel_ids", listed) for listed in settings.letter_channel_ids),
        *(("open_letter_channel_ids", listed) for listed in settings.open_letter_channel_ids),
        ("shared_channel_id", settings.shared_channel_id),
        ("diary_channel_id", settings.diary_channel_id),
        ("alarm_channel_id", settings.alarm_channel_id),
    ):
        if channel_id and (problem := _channel_problem(guild, channel_id)):
            yield f"discord.{key}: {problem}"


def _channel_problem(guild: discord.Guild, channel_id: int) -> str | None:
    if (channel := guild.get_channel_or_thread(channel_id)) is None:
        return f"the server has no channel {channel_id}. Copy its id again."
    granted = channel.permissions_for(guild.me)
    lacking = [name for name in _TO_POST if not getattr(granted, name)]
    names = ", ".join(name.replace("_", " ").title() for name in lacking)
    return f"in the channel {channel_id}, give the bot {names}." if lacking else None
