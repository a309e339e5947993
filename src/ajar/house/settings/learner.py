"""`[learner]`."""

from pydantic import Field

from ajar.house.settings.section import Section

FEWEST_ROWS = 24


class LearnerSettings(Section):
    automatic: bool = Field(True, strict=True)
    """Whether a running house starts bakes."""
    bake_after: int = Field(3000, ge=FEWEST_ROWS, le=20_000, strict=True)
    """How many new utterances start one."""
    rows: int = Field(64, ge=FEWEST_ROWS, le=10_000, strict=True)
    """Utterances in a bake. Time grows with it, and memory does not."""
    learning_rate: float = Field(0.001, gt=0, le=0.1, strict=True)
    """For AdamW. It falls to zero over one pass."""
    low_priority: bool = Field(True, strict=True)
    """`false` lets a bake compete for the CPU, which slows her tenfold on two cores."""
