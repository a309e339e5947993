"""`[window]`: the house in a browser."""

from typing import Annotated

from pydantic import Field, StringConstraints

from ajar.house.settings.section import Section

HostName = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z0-9.-]+$")]


class WindowSettings(Section):
    port: int | None = Field(None, ge=1, le=65_535, strict=True)
    """The running house serves the window on this port, on loopback. Else it does not."""
    hosts: tuple[HostName, ...] = ()
    """Names that the window answers to beside loopback's, for a proxy of your own."""
