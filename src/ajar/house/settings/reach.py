"""`[reach]`: what may be searched, what may be sent, and at what cost."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ajar.house.settings.section import Dollars, Section


def _glob(pattern: str) -> str:
    """Refuses whatever other tools give a meaning that these patterns lack."""
    pattern = pattern.removeprefix("./")
    if pattern.endswith("/"):
        pattern += "**"
    names = pattern.split("/")
    if "\\" in pattern:
        raise ValueError("must separate folders with /")
    if {"", ".", ".."} & set(names) or names[0] == "~":
        raise ValueError("must be a path inside root, such as docs/**")
    if pattern.startswith("!"):
        raise ValueError("cannot exclude with !; list only what is allowed")
    if "{" in pattern:
        raise ValueError("cannot use {a,b}; list each pattern")
    if any("**" in name and name != "**" for name in names):
        raise ValueError("must have ** alone between slashes, as in docs/**/*.md")
    return pattern


Glob = Annotated[str, Field(max_length=200), AfterValidator(_glob)]


class ReachSettings(Section):
    root: str | None = Field(None, pattern=r"^[^\x00]+$")
    """The folder to search. It may not lie in the house's."""
    inspect: tuple[Glob, ...] = Field(("**/*",), max_length=100)
    """Files that the search may read."""
    send: tuple[Glob, ...] = Field((), max_length=100)
    """Those of them whose excerpts may leave."""
    max_cost: Dollars = 0.25
    """Dollars for one card. `daily_dollars` does not apply."""
    max_characters: int = Field(12_000, ge=2_000, le=200_000, strict=True)
    """The most evidence to send."""
    max_output_tokens: int = Field(2_048, gt=0, le=1_000_000, strict=True)
    """The longest answer."""
