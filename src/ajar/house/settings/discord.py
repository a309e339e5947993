"""`[discord]`: the server, its channels and its operators."""

from typing import Annotated

from pydantic import Field

from ajar.house.settings.section import Section, WebAddress

# Not strict: ids are often pasted with quotes round them.
Snowflake = Annotated[int, Field(gt=0, lt=2**63)]


class DiscordSettings(Section):
    guild_id: Snowflake | None = None
    """The one server that the house serves. Else the first that it served."""
    letter_channel_ids: tuple[Snowflake, ...] = ()
    """Channels, with their threads, in which every message is a letter."""
    open_letter_channel_ids: tuple[Snowflake, ...] = ()
    """The same, for open letters."""
    shared_channel_id: Snowflake | None = None
    """The room, for Sage's posts and Nova's transmissions."""
    diary_channel_id: Snowflake | None = None
    """Where her diary is posted."""
    operator_role_id: Snowflake | None = None
    """The operators' role. Else the server's administrators."""
    alarm_channel_id: Snowflake | None = None
    """Where alarms go. Keep it private. Else to the bot's owner, by DM."""
    allowed_bot_ids: tuple[Snowflake, ...] = ()
    """Bots and webhooks that may write. Each name that a webhook uses is a sender."""
    api_url: WebAddress = "https://discord.com/api/v10"
    """For tests."""
    gateway_url: str = Field("wss://gateway.discord.gg/", pattern=r"^wss?://")
    """For tests."""

    @property
    def all_letter_channel_ids(self) -> tuple[int, ...]:
        return self.letter_channel_ids + self.open_letter_channel_ids
