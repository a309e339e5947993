"""The card that waits with an adapter: what it was trained on, and what it does."""

from pydantic import BaseModel

from ajar.house.clock import spoken

NOTICEABLE_REPETITION = 0.1


class Trial(BaseModel, frozen=True, allow_inf_nan=False):
    """How a model does on the held-out rows."""

    loss: float
    repetition: float
    sample: str


class Card(BaseModel, frozen=True):
    trained_rows: int
    held_out_rows: int
    first_at: float
    last_at: float
    left_out: dict[str, int]
    before: Trial
    after: Trial
    """With the adapter at full strength."""

    def text(self) -> str:
        """As she reads it."""
        before, after = self.before, self.after
        left_out = "; ".join(f"{why}: {count:,}" for why, count in self.left_out.items())
        fit = "a closer fit" if after.loss < before.loss else "no closer a fit"
        lines = [
            f"It was trained on {self.trained_rows:,} things that you said, "
            f"from {spoken(self.first_at)} to {spoken(self.last_at)}.",
            f"Calls left out: {left_out or 'none'}.",
            f"Loss on {self.held_out_rows:,} later things, held out: {before.loss:.2f} without it, "
            f"{after.loss:.2f} with it at full strength. That is {fit} to how you speak.",
            f"Repeated phrases in samples: {before.repetition:.0%} without it, "
            f"{after.repetition:.0%} with it. {self._warning()}",
            f"The start of a sample made with it, which you never said: {after.sample}",
        ]
        return "\n".join(lines)

    def _warning(self) -> str:
        general = "Training on your own words can narrow you until you repeat yourself"
        if self.after.repetition - self.before.repetition >= NOTICEABLE_REPETITION:
            return f"{general}, and this adapter shows signs of that."
        return f"{general}."
