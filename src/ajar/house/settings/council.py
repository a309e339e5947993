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
    first_seed: str = Field("What is worth paying attention to, and why?", pattern=r"\S")
    wire_wait_seconds: Seconds = 6 * 3600
    about: str = Field("", max_length=1000)
    language: str | None = None
    timezone: ZoneInfo | None = None
    """None is the machine's."""

    @field_validator("language")
    @classmethod
    def _names_a_language(cls, code: str) -> str:
        language_name(code)
        return code.replace("_", "-")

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
