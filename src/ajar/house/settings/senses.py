"""`[senses]`: every sense but culture is off until it is named here."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from ajar.house.settings.section import Section, WebAddress

RADIO = "rtlsdr"
CAPTURE_RATE = 240_000

Period = Annotated[float, Field(ge=60, le=86_400, strict=True)]


class SensesSettings(Section):
    headlines: tuple[WebAddress, ...] = Field((), max_length=20)
    headlines_seconds: Period = 900
    latitude: float | None = Field(None, ge=-90, le=90, strict=True)
    longitude: float | None = Field(None, ge=-180, le=180, strict=True)
    weather: bool = Field(True, strict=True)
    weather_url: WebAddress = "https://api.open-meteo.com/v1/forecast"
    weather_seconds: Period = 1800
    powerline: str | None = None
    powerline_seconds: Period = 300
    powerline_rate: float = Field(CAPTURE_RATE, ge=200, le=20_000_000, strict=True)
    radio_mhz: float = Field(30, ge=0.5, le=2200, strict=True)
    radio_gain_db: float = Field(30, ge=0, le=50, strict=True)

    @field_validator("powerline")
    @classmethod
    def _names_a_source(cls, source: str | None) -> str | None:
        # In TOML's double quotes, the \t of "C:\tones.wav" is a tab.
        if source is not None and (not source.strip() or min(source) < " "):
            raise ValueError(f'must be "{RADIO}" or the path of a recording, written with /')
        return source

    @model_validator(mode="after")
    def _names_a_whole_place(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("latitude and longitude go together; set both or neither")
        return self

    @property
    def place(self) -> tuple[float, float] | None:
        if self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude
