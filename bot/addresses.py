"""Discord's ids among those of all doors. It does not import discord.py."""

from ajar.mailbox.letter import Address

DOOR = "discord"
# A `/letter` is answered by DM, so both belong to one correspondence.
DM_PLACE = "discord:dm"
OWNER = Address(DOOR, "@owner")
"""The application's owner, whose id is known only once the bot has logged in."""


def identifier(snowflake: int) -> str:
    """A sender's, a place's or a message's."""
    return f"{DOOR}:{snowflake}"


def in_channel(channel_id: int, message_id: int | None = None) -> Address:
    return Address(DOOR, str(channel_id), None if message_id is None else str(message_id))
