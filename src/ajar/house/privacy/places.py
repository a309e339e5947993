"""Where a model can run, as the record, the public pages and the privacy notice say it."""

from enum import StrEnum


class Place(StrEnum):
    IN_PROCESS = "locally"
    LOCAL_SERVER = "on a local server"
    ANOTHER_MACHINE = "on another machine"
    ANTHROPIC = "at Anthropic"

    @property
    def is_server(self) -> bool:
        """The house knows where it sends a prompt, but not whether a server passes it on."""
        return self is not Place.IN_PROCESS

    @property
    def known(self) -> str:
        """As it is said. The values are as they are stored."""
        return "behind an address on the house's machine" if self is Place.LOCAL_SERVER else self
