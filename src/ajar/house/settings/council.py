"""`[council]`, `[rhythm]` and `[mail]`."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pydantic import Field

from ajar.house.settings.section import Count, Seconds, Section


class CouncilSettings(Section):
    name: str = Field("Nova", pattern=r"^\w[\w '-]{0,31}$")
    first_seed: str = Field("What is worth paying attention to, and why?", pattern=r"\S")
    wire_wait_seconds: Seconds = 6 * 3600
    timezone: ZoneInfo | None = None
    """None is the machine's."""

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, UTC).astimezone(self.timezone)


class RhythmSettings(Section):
    steering_seconds: Seconds = 60
    deep_seconds: Seconds = 900


class MailSettings(Section):
    max_waiting: Count = 20
    max_characters: Count = 16_000
    bot_letters_per_day: Count = 10
    prompt_characters: int = Field(6500, ge=2500, strict=True)
