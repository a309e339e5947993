"""`[discord]`: the server, its channels and its operators."""

from typing import Annotated

from pydantic import Field

from ajar.house.settings.section import Section, WebAddress

# Not strict: ids are often pasted with quotes round them.
Snowflake = Annotated[int, Field(gt=0, lt=2**63)]


class DiscordSettings(Section):
    guild_id: Snowflake | None = None
    letter_channel_ids: tuple[Snowflake, ...] = ()
    open_letter_channel_ids: tuple[Snowflake, ...] = ()
    shared_channel_id: Snowflake | None = None
    diary_channel_id: Snowflake | None = None
    operator_role_id: Snowflake | None = None
    alarm_channel_id: Snowflake | None = None
    allowed_bot_ids: tuple[Snowflake, ...] = ()
    api_url: WebAddress = "https://discord.com/api/v10"
    gateway_url: str = Field("wss://gateway.discord.gg/", pattern=r"^wss?://")

    @property
    def all_letter_channel_ids(self) -> tuple[int, ...]:
        return self.letter_channel_ids + self.open_letter_channel_ids
