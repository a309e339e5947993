"""Residents' tools from installed packages."""

from functools import partial
from importlib.metadata import EntryPoint, entry_points

from ajar.features import residents
from ajar.features.feature import Check, Feature
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.threads import detached
from ajar.residents.tools import added
from ajar.residents.tools.tool import Tool


def installed() -> list[EntryPoint]:
    return sorted(entry_points(group="ajar.tools"), key=lambda entry: entry.name)


async def load(home: Home, settings: Settings, entry: EntryPoint, taken: set[str]) -> Tool:
    tool = await detached(partial(added.from_package, home, settings, entry), "plugin")
    if tool.name in taken | residents.tool_names(settings):
        raise AjarError(f"Another tool is named {tool.name}.")
    taken.add(tool.name)
    return tool


def checks(home: Home, settings: Settings) -> dict[str, Check]:
    taken: set[str] = set()

    async def check(entry: EntryPoint) -> str:
        return f"It is offered as {(await load(home, settings, entry, taken)).name}."

    return {f"tool {entry.name}": partial(check, entry) for entry in installed()}


FEATURE = Feature(checks=checks)
