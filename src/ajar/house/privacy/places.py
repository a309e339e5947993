"""Where a model can run, as the record, the public pages and the privacy notice say it."""

from enum import StrEnum


class Place(StrEnum):
    IN_PROCESS = "locally"
    LOCAL_SERVER = "on a local server"
    ANOTHER_MACHINE = "on another machine"
    ANTHROPIC = "at Anthropic"

    @property
    def is_away(self) -> bool:
        """Whether prompts leave this machine to get there."""
        return self not in (Place.IN_PROCESS, Place.LOCAL_SERVER)
