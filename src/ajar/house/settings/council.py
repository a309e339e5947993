"""`[council]`, `[rhythm]` and `[mail]`."""

from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from ajar.house.settings.section import Count, Seconds, Section


def language_name(code: str) -> str:
    """`German (Deutsch)`."""
    from babel import Locale, UnknownLocaleError  # slow to import

    with suppress(ValueError, UnknownLocaleError):
        known = Locale.parse(code.replace("-", "_"))
        if known.english_name and code.lower().startswith(known.language):
            own = known.language_name if known.language != "en" else None
            return f"{known.english_name} ({own})" if own else known.english_name
    raise ValueError('must be the code of a language, such as "de" or "pt-BR"')


class CouncilSettings(Section):
    name: str = Field("Nova", pattern=r"^\w[\w '-]{0,31}$")
    """Her name."""
    first_seed: str = Field("What is worth paying attention to, and why?", pattern=r"\S")
    """Her seed until her first turn."""
    wire_wait_seconds: Seconds = 6 * 3600
    """When a transmission returns to say that nobody answered."""
    about: str = Field("", max_length=1000)
    """What she is told of where she lives. Members may hear it."""
    language: str | None = None
    """What she thinks in, such as `de`. She answers a letter in its own."""
    timezone: ZoneInfo | None = None
    """Her clock, such as `Europe/Berlin`. Else the machine's."""

    @field_validator("language")
    @classmethod
    def _names_a_language(cls, code: str) -> str:
        language_name(code)
        return code.replace("_", "-")

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, UTC).astimezone(self.timezone)


class RhythmSettings(Section):
    steering_seconds: Seconds = 60
    """From the start of one turn to the next. Fractions are allowed."""
    deep_seconds: Seconds = 900
    """The same for deep cycles."""


class MailSettings(Section):
    max_waiting: Count = 20
    """Letters that one sender may have waiting."""
    max_characters: Count = 16_000
    """Of one letter, with its attachments and forwards."""
    bot_letters_per_day: Count = 10
    """For each allowed bot, so that two cannot answer each other for ever."""
    prompt_characters: int = Field(6500, ge=2500, strict=True)
    """The prompt for a short letter. More recalls more, and is slower."""
