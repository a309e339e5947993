"""Makes the link that adds the bot to a server, from its token alone."""

import base64

from ajar.house.errors import UsageError

PERMISSIONS = {
    "Add Reactions": 1 << 6,
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Embed Links": 1 << 14,
    "Attach Files": 1 << 15,
    "Read Message History": 1 << 16,
    "Send Messages in Threads": 1 << 38,
}
TOKEN_CURE = (
    "Open the application at https://discord.com/developers/applications, choose Bot, "
    "then Reset Token, and put what it shows in DISCORD_TOKEN."
)


def bare(token: str) -> str:
    """The token without the `Bot ` that other programs want before it."""
    return token.strip().removeprefix("Bot ")


def invite_link(token: str) -> str:
    """A token's first third is the bot's id in base64, and that is its application's id too."""
    try:
        first, _, _ = bare(token).split(".")
        application_id = int(base64.urlsafe_b64decode(first + "=="))
    except ValueError:
        raise UsageError(
            f"That is not a bot's token, which has three parts joined by dots. {TOKEN_CURE}"
        ) from None
    return (
        f"https://discord.com/oauth2/authorize?client_id={application_id}"
        f"&scope=bot+applications.commands&permissions={sum(PERMISSIONS.values())}"
    )
