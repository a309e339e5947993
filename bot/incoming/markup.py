"""Spells Discord's markup as a reader sees it: `<@80351110224678912>` as `@Ada`."""

import re
from contextlib import suppress
from typing import Any

import discord

from ajar.bot.session import Bot

LOOKUPS = 25
"""Each costs a request, while other mail waits."""

_USER = re.compile(r"<@!?([0-9]{1,20})>")
# Within code, or after a backslash, Discord shows markup as it was typed.
_MARKUP = re.compile(
    r"```.*?```|`[^`]+`|\\<"
    r"|<(?P<sign>@[!&]?|#)(?P<id>[0-9]{1,20})>"
    r"|<a?(?P<emoji>:[\w~]{1,40}:)[0-9]{1,20}>"
    r"|<(?P<command>/[^:<>\n]{1,100}):[0-9]{1,20}>"
    r"|<t:(?P<time>-?[0-9]{1,13})(?::[a-zA-Z])?>"
    r"|<id:(?P<page>[a-z-]{1,20})(?::[0-9]{1,20})?>"
    r"|<(?P<sound>sound):[0-9]{1,20}:[0-9]{1,20}>",
    re.DOTALL,
)
_PAGES = {
    "customize": "Channels & Roles",
    "browse": "Browse Channels",
    "guide": "Server Guide",
    "home": "Server Guide",
    "linked-roles": "Linked Roles",
}


def without_the_call(bot: Bot, message: discord.Message) -> str:
    """Its content, less a mention that opens it only to call the bot."""
    role = message.guild and message.guild.self_role
    call = re.match(r"<@[!&]?([0-9]{1,20})>[,:]*\s*", message.content)
    is_ours = call and int(call[1]) in (bot.user_id, role and role.id)
    return message.content[call.end() :] if call and is_ours else message.content


async def spelt(bot: Bot, message: discord.Message, texts: list[str]) -> list[str]:
    """`texts` are parts of `message`."""
    users = await _users(bot, message, [int(id_) for text in texts for id_ in _USER.findall(text)])
    guild = message.guild or bot.server

    def spell(found: re.Match[str]) -> str:
        match found.lastgroup, found["sign"]:
            case "id", "#":
                channel = guild and guild.get_channel_or_thread(int(found["id"]))
                return f"#{channel.name if channel and _can_see(message, channel) else 'unknown'}"
            case "id", "@&":
                role = guild and guild.get_role(int(found["id"]))
                return f"@{role.name.removeprefix('@') if role else 'unknown-role'}"
            case "id", _:
                return f"@{users.get(int(found['id']), 'unknown-user')}"
            case "time", _:
                with suppress(ValueError, OverflowError, OSError):
                    return when(bot, int(found["time"]))
            case "page", _:
                return _PAGES.get(found["page"], found[0])
            case "sound", _:
                return "[A sound]"
        return found["emoji"] or found["command"] or found[0]

    return [_MARKUP.sub(spell, text) for text in texts]


def when(bot: Bot, at: float) -> str:
    moment = bot.settings.council.local(at)
    return f"{moment:%A} {moment.day} {moment:%B %Y, %H:%M %Z}"


async def _users(bot: Bot, message: discord.Message, wanted: list[int]) -> dict[int, str]:
    names = {user.id: user.display_name for user in (message.author, *message.mentions)}
    if message.message_snapshots and set(wanted) - names.keys():
        # Discord sends whom a forward mentions, and discord.py drops that.
        with suppress(discord.NotFound, discord.Forbidden):
            raw: Any = await bot.http.get_message(message.channel.id, message.id)
            names = {
                int(user["id"]): user.get("global_name") or user["username"]
                for snapshot in raw.get("message_snapshots", ())
                for user in snapshot["message"].get("mentions", ())
            } | names
    for id_ in [id_ for id_ in dict.fromkeys(wanted) if id_ not in names and id_ < 2**63][:LOOKUPS]:
        with suppress(discord.NotFound, discord.Forbidden):
            names[id_] = (bot.get_user(id_) or await bot.fetch_user(id_)).display_name
    return names


def _can_see(message: discord.Message, channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    """Naming any channel by its id would tell the sender of channels hidden from them."""
    if channel.id == message.channel.id:
        return True
    if isinstance(channel, discord.Thread):
        return bool(
            not channel.is_private() and channel.parent and _can_see(message, channel.parent)
        )
    author = message.author
    reader = author if isinstance(author, discord.Member) else channel.guild.default_role
    return channel.permissions_for(reader).view_channel
