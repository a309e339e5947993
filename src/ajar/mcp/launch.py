"""What a server is given: its program and variables, or its key. None of them may come back."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings.mcp import McpSettings
from ajar.house.text import one_line

SHORTEST_SECRET = 8
_NO_SECRET = ("TZ", "LANG", "LC_ALL")


class Down(AjarError):
    """The server cannot be used now. The message is the house's own, and fit for a prompt."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause)
        self.detail = detail
        """For operators. It may name a path, or quote the server."""

    @property
    def in_full(self) -> str:
        return f"{self} {self.detail}".strip()


def command(home: Home, section: McpSettings) -> list[str]:
    """A service has a bare PATH, so a server installed beside ajar is looked for there too."""
    assert section.command
    program, *arguments = (
        os.path.expanduser(word) if word.startswith("~/") else word  # noqa: PTH111
        for word in section.command
    )
    places = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    found = shutil.which(home.folder / program if "/" in program else program, path=places)
    if found is None:
        cure = (
            f"Install {one_line(program, 200)!r}, or give its whole path and each argument apart."
        )
        raise Down("Its program was not found.", cure)
    return [str(found), *arguments]


def variables(home: Home, section: McpSettings) -> dict[str, str]:
    given, stored = {}, home.secrets()
    for name in filter(None, [*section.env, section.key_env]):
        if not (value := os.environ.get(name) or stored.get(name.upper())):
            raise Down("A variable that it needs is not set.", f"Add {name} to the house's .env.")
        given[name] = value
    return given


def secrets(home: Home, section: McpSettings) -> dict[str, str]:
    """By name. A server may repeat what it was given, and one that reads files may read `.env`."""
    names = ["DISCORD_TOKEN", "ANTHROPIC_API_KEY", *section.env, section.key_env or ""]
    found = {name.lower(): os.environ.get(name, "") for name in names} | home.secrets()
    return {
        name: value.strip()
        for name, value in (found | {"its address": section.url or ""}).items()
        if len(value.strip()) >= SHORTEST_SECRET
        and name.upper() not in _NO_SECRET
        and not (value.startswith("/") and os.path.exists(value))  # noqa: PTH110
    }


def without(secrets: Mapping[str, str], text: str) -> str:
    for name, value in sorted(secrets.items(), key=lambda secret: -len(secret[1])):
        text = text.replace(value, f"[{name.upper()}]")
    return text
