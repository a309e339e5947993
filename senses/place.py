"""Where the house stands, as the weather and the sky need to know."""

from typing import Self

from pydantic import Field, model_validator

from ajar.house.settings.section import Section


class PlaceSettings(Section):
    latitude: float | None = Field(None, ge=-90, le=90, strict=True)
    """Degrees north. A place turns on `weather`, and gives `sky` a horizon."""
    longitude: float | None = Field(None, ge=-180, le=180, strict=True)
    """Degrees east."""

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
