"""`[residents.NAME]`: a resident's model, clock, permissions and ceilings."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from ajar.house.settings.section import Count, Seconds, Section

COUNCIL = "council"
"""What `may_read` calls the council, whatever her name."""

Ceiling = Annotated[int, Field(ge=0, strict=True)]


class ResidentSettings(Section):
    enabled: StrictBool = True
    name: str | None = Field(None, pattern=r"^\w[\w '-]{0,31}$")
    role: str = Field("", max_length=1000)
    about: str = Field("", max_length=1000)
    model: str = "default"
    wake_seconds: Seconds = 1800
    room: Literal["public", "home"] = "public"
    unfollowed_posts: Count = 6

    folders: tuple[Annotated[str, Field(pattern=r"^[^\x00]+$")], ...] = ("library",)
    may_read: tuple[str, ...] = (COUNCIL,)
    open_journal: StrictBool = True
    loop_watch: StrictBool = True

    steps_per_wake: Count = 8
    daily_steps: Ceiling = 240
    daily_extra_wakes: Ceiling = 12
    daily_messages: Ceiling = 12
