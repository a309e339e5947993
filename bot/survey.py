"""Compares the `[discord]` settings with what the bot can really see and do."""

from collections.abc import Iterator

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
    settings, guilds = bot.settings.discord, bot.served_guilds
    if not guilds:
        which = f"the server {settings.guild_id} (guild_id)" if settings.guild_id else "any server"
        yield f"The bot is not in {which}. Invite it with the link that `ajar init` prints."
        return
    role = settings.operator_role_id
    if role and not any(guild.get_role(role) for guild in guilds):
        yield f"discord.operator_role_id: the server has no role {role}. Copy its id again."
    for key, channel_id in (
        *(("letter_channel_ids", listed) for listed in settings.letter_channel_ids),
        *(("open_letter_channel_ids", listed) for listed in settings.open_letter_channel_ids),
        ("shared_channel_id", settings.shared_channel_id),
        ("alarm_channel_id", settings.alarm_channel_id),
    ):
        if channel_id and (problem := _channel_problem(bot, channel_id)):
            yield f"discord.{key}: {problem}"


def _channel_problem(bot: Bot, channel_id: int) -> str | None:
    for guild in bot.served_guilds:
        if channel := guild.get_channel_or_thread(channel_id):
            granted = channel.permissions_for(guild.me)
            lacking = [name for name in _TO_POST if not getattr(granted, name)]
            names = ", ".join(name.replace("_", " ").title() for name in lacking)
            return f"in the channel {channel_id}, give the bot {names}." if lacking else None
    return f"the server has no channel {channel_id}. Copy its id again."
