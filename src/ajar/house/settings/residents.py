"""`[residents.NAME]`: a resident's model, clock, permissions and ceilings."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from ajar.house.settings.section import Count, Seconds, Section

COUNCIL = "council"
"""What `may_read` calls the council, whatever her name."""

Ceiling = Annotated[int, Field(ge=0, strict=True)]


class ResidentSettings(Section):
    enabled: StrictBool = True
    """`false` for a house without her."""
    name: str | None = Field(None, pattern=r"^\w[\w '-]{0,31}$")
    """Else the section's, capitalised."""
    role: str = Field("", max_length=1000)
    """Sentences added to her role prompt."""
    about: str = Field("", max_length=1000)
    """What she is told of where she lives."""
    model: str = "default"
    """A `[models.NAME]`."""
    wake_seconds: Seconds = 1800
    """Between her wakes."""
    room: Literal["public", "home"] = "public"
    """Or `home`. She is told which."""
    unfollowed_posts: Count = 6
    """Posts with no member's answer, after which she writes in her journal."""

    folders: tuple[Annotated[str, Field(pattern=r"^[^\x00]+$")], ...] = ("library",)
    """Where `read_file` may look."""
    may_read: tuple[str, ...] = (COUNCIL,)
    """Whose records she may read: `council`, or other residents."""
    open_journal: StrictBool = True
    """Whether Nova may read her journal."""
    loop_watch: StrictBool = True
    """Whether she offers Nova a new seed when Nova repeats herself."""

    steps_per_wake: Count = 8
    """Tool calls in one wake."""
    daily_steps: Ceiling = 240
    """Tool calls in a UTC day."""
    daily_extra_wakes: Ceiling = 12
    """Scheduled wakes and plaza wakes in a day."""
    daily_messages: Ceiling = 12
    """Letters and plaza messages in a day."""
