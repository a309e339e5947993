"""Takes the token, then has the server, its channels and the operators' role picked from lists."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from ajar.bot.invite import bare, invite_link
from ajar.bot.setting_up import Account, Server
from ajar.commands.common import print_text
from ajar.commands.setting_up import files
from ajar.commands.setting_up.dialogue import IS_SET, NONE, Dialogue, picked
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home

TOKEN = "DISCORD_TOKEN"
CHANNELS = {
    "letter_channel_ids": "Letters: every message there is a sealed letter to her",
    "open_letter_channel_ids": "Open letters: the same, but she may tell others of them",
    "shared_channel_id": "The shared room: Sage posts there, and reads what is said",
    "diary_channel_id": "Her diary: the pages that she chooses to write",
    "alarm_channel_id": "Alarms: a private channel, or none to get them by DM",
}
ROLE = "operator_role_id"


@dataclass(frozen=True)
class Flags:
    token: str | None
    server: str | None
    settings: Mapping[str, str | None]
    """By the keys of `CHANNELS`, and `ROLE`."""


def choose(home: Home, talk: Dialogue, flags: Flags) -> dict[int, str] | None:
    """Gives the names of the server's channels, or None if there is no server to check."""
    has_one = home.secret(TOKEN) is not None
    if not has_one:
        talk.say(
            "\nFor Discord, open https://discord.com/developers/applications, choose\n"
            "New Application, then Bot, then Reset Token. Without one, you write to her here."
        )
    try:
        take, now = partial(_take_token, home), IS_SET if has_one else NONE
        if found := talk.ask("Token", flags.token, take, now, secret=True):
            return _choose_in_server(home, talk, flags, *found)
    except UsageError:
        raise
    except AjarError as error:
        talk.problems.append(str(error))
    else:
        if flags.server or any(flags.settings.values()):
            raise UsageError(f"Choosing a server needs the bot's token, in {TOKEN} or --token.")
    return None


def _take_token(home: Home, answer: str) -> tuple[Account, dict[int, str]] | None:
    typed = "" if answer.lower() == NONE else bare(answer)
    if not (token := typed or home.secret(TOKEN)):
        return None
    link, account = invite_link(token), Account(home.settings().discord, token)
    try:
        servers = asyncio.run(account.servers())
    except UsageError:
        raise
    except AjarError:  # Discord shows a token only once, so an outage must not lose it
        _keep(home, typed, link)
        raise
    _keep(home, typed, link)
    return account, servers


def _keep(home: Home, typed: str, link: str) -> None:
    if typed:
        files.save_secret(home, TOKEN, typed)
    elif TOKEN not in home.secrets():
        print(f"The token is in your environment only. A service needs it in {home.secrets_file}.")
    print(f"This link adds the bot to a server:\n{link}")


def _choose_in_server(
    home: Home, talk: Dialogue, flags: Flags, account: Account, servers: dict[int, str]
) -> dict[int, str]:
    while not servers:
        question = "Open it, add the bot, then press Enter here. To go on without, type skip"
        if not talk.live or talk.ask(question, None, str, "look again"):
            raise AjarError("The bot is in no server yet. Open the link, and run this again.")
        servers = asyncio.run(account.servers())
    before = account.settings.guild_id
    default = before if before in servers else min(servers) if len(servers) == 1 else None
    talk.say("\nThe bot is in:")
    talk.show(list(servers.values()))
    take = partial(_server, servers, before, default, asked=talk.live)
    guild_id = talk.ask("Server", flags.server, take, servers.get(default or 0, NONE))
    server = asyncio.run(account.server(guild_id))
    if guild_id != before:
        left_behind = dict.fromkeys([*CHANNELS, ROLE] if before else [])
        files.save(home, "discord", {"guild_id": guild_id} | left_behind)

    talk.say("\nDMs and mentions reach her anywhere. Each of these channels is optional.")
    talk.show(list(server.channels.values()))
    for key, question in CHANNELS.items():
        _choose(home, talk, key, question, flags.settings[key], server)
    talk.say("\nOperators can read every prompt, letters included, and can pause her.")
    talk.show(list(server.roles.values()))
    _choose(
        home, talk, ROLE, "Their role, or none for administrators", flags.settings[ROLE], server
    )
    return server.channels


def _server(
    servers: dict[int, str], before: int | None, default: int | None, answer: str, *, asked: bool
) -> int:
    if answer:
        return picked(answer, servers, "server")
    if default is None or (before not in (None, default) and not asked):
        lost = f"The bot is no longer in the server {before}. " if before else ""
        raise UsageError(f"{lost}Choose with --server among: {', '.join(servers.values())}.")
    return default


def _choose(
    home: Home, talk: Dialogue, key: str, question: str, flag: str | None, server: Server
) -> None:
    names, kind = (server.roles, "role") if key == ROLE else (server.channels, "channel")
    several, now = key.endswith("_ids"), getattr(home.settings().discord, key)

    def take(answer: str) -> None:
        if answer.lower() == NONE:
            files.save(home, "discord", {key: None})
        elif answer and several:  # a channel's name holds no space or comma
            ids = [picked(one, names, kind) for one in answer.replace(",", " ").split()]
            files.save(home, "discord", {key: list(dict.fromkeys(ids))})
        elif answer:
            if (chosen := picked(answer, names, kind)) in server.forums:
                raise UsageError(f"{names[chosen]} is a forum, which can only take letters.")
            files.save(home, "discord", {key: chosen})
            if key == "alarm_channel_id" and chosen not in server.private:
                print_text(f"Everyone can read {names[chosen]}. Make it private to operators.")
            if key == ROLE and chosen != now:
                print(
                    "Discord shows the operators' commands to administrators alone. Add the role\n"
                    "to them in Server Settings, Integrations, under the bot."
                )

    shown = [names.get(one, str(one)) for one in (now if several else filter(None, [now]))]
    talk.ask(question, flag, take, " ".join(shown) or NONE)


def check(home: Home, talk: Dialogue, names: dict[int, str]) -> None:
    """Really posts in each channel, and to whoever gets the alarms."""
    settings = home.settings().discord
    account = Account(settings, str(home.secret(TOKEN)))
    single = (settings.shared_channel_id, settings.diary_channel_id, settings.alarm_channel_id)
    for channel in dict.fromkeys(filter(None, (*settings.all_letter_channel_ids, *single))):
        name = names.get(channel, f"the channel {channel}")
        if not (lack := asyncio.run(account.lacks_in(channel))):
            print_text(f"The bot can post in {name}.")
        elif channel in names:
            talk.problems.append(f"In {name}, give the bot {lack}.")
        else:
            talk.problems.append(f"The bot lacks {lack} in {name}, or it is gone. Choose another.")
    if not settings.alarm_channel_id:
        if asyncio.run(account.reaches_owner()):
            print("The bot sent its owner a DM, which is where alarms will go.")
        else:
            talk.problems.append("Alarms cannot reach you. Allow the bot's DMs, or give --alarms.")
    reads = settings.all_letter_channel_ids or settings.shared_channel_id
    if reads and asyncio.run(account.allow_reading()):
        print("Turned on the bot's Message Content intent, which it needs to read its channels.")
