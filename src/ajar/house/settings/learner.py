"""`[learner]`."""

from pydantic import Field

from ajar.house.settings.section import Section

FEWEST_ROWS = 24


class LearnerSettings(Section):
    automatic: bool = Field(True, strict=True)
    bake_after: int = Field(3000, ge=FEWEST_ROWS, le=20_000, strict=True)
    rows: int = Field(64, ge=FEWEST_ROWS, le=10_000, strict=True)
    learning_rate: float = Field(0.001, gt=0, le=0.1, strict=True)
    low_priority: bool = Field(True, strict=True)
