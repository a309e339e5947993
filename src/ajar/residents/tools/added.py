"""Tools that other people wrote: typed functions, kept from stalling the house."""

import asyncio
import inspect
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint
from typing import Any

from pydantic_core import to_json

from ajar.house import plugins
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.plugins import Plugin
from ajar.house.settings import Settings
from ajar.house.text import printable
from ajar.house.threads import detached
from ajar.residents.tools.tool import Tool, ToolFailed, tool

RUN_SECONDS = 30.0
MOST_CHARACTERS = 100_000


def of(
    home: Home,
    settings: Settings,
    function: Callable[..., Any],
    residents: Collection[str] | None = None,
    plugin_name: str | None = None,
) -> Tool:
    """Without `residents`, it is for those that its plugin's settings name, or else for all."""
    name = getattr(function, "__name__", "")
    if not re.fullmatch(r"(?!none$)[A-Za-z]\w{0,63}", name, re.ASCII):
        raise UsageError(f"A tool must be a function with a plain name, and {function!r} is not.")
    if not inspect.getdoc(function):
        raise UsageError(f"The tool {name} needs a docstring, which tells her what it does.")
    plugin = Plugin.of(home, settings, plugin_name or name)
    users = plugin.settings.get("residents", settings.residents) if residents is None else residents
    if isinstance(users, str) or not set(users) <= set(settings.residents):
        known = ", ".join(settings.residents)
        raise UsageError(f"The residents of the tool {name} must be a list from: {known}.")
    given = {"plugin": plugin} if plugins.wants_plugin(function) else {}

    async def call(**arguments: object) -> str:
        return await _apart(partial(function, **arguments, **given), name)

    call.__name__, call.__doc__ = name, inspect.getdoc(function)
    try:
        call.__signature__ = _hers(function)  # type: ignore[attr-defined]
        return replace(tool(offered=lambda her: her.key in users)(call), added=True)
    except (TypeError, ValueError, NameError, RuntimeError) as error:
        raise UsageError(f"{name} cannot be a tool. {plugins.described(error)}") from None


def from_package(home: Home, settings: Settings, entry: EntryPoint) -> Tool:
    """It blocks."""
    made = plugins.loaded(entry, partial(of, home, settings, plugin_name=entry.name))
    if isinstance(made, str):
        raise AjarError(made)
    return made


def _hers(function: Callable[..., Any]) -> inspect.Signature:
    hers = dict(inspect.signature(function, eval_str=True).parameters)
    hers.pop("plugin", None)
    for key, one in hers.items():
        if one.annotation is one.empty or one.kind not in (
            one.POSITIONAL_OR_KEYWORD,
            one.KEYWORD_ONLY,
        ):
            raise TypeError(f"{key} must be an ordinary parameter with a type")
        if key == "use":
            raise TypeError("no parameter may be called use")
    return inspect.Signature(list(hers.values()))


async def _apart(work: Callable[[], Any], name: str) -> str:
    """On a thread and loop of its own, where blocking holds up nobody else."""

    async def bounded(result: Any) -> Any:
        return await asyncio.wait_for(result, RUN_SECONDS + 1)

    def run() -> str:
        try:
            result = work()
            result = asyncio.run(bounded(result)) if inspect.isawaitable(result) else result
        except AjarError as error:
            raise ToolFailed(printable(str(error)[:MOST_CHARACTERS])) from None
        except BaseException as error:  # even sys.exit() is only this tool's failure
            raise RuntimeError(f"The tool {name} raised.") from error
        if not isinstance(result, str):
            result = "Done." if result is None else to_json(result, fallback=str).decode()
        cut = f"\n(That is the first {MOST_CHARACTERS:,} of {len(result):,} characters.)"
        return printable(result[:MOST_CHARACTERS]) + cut * (len(result) > MOST_CHARACTERS)

    try:
        return await asyncio.wait_for(detached(run, f"tool {name}"), RUN_SECONDS)
    except TimeoutError:
        raise AjarError(f"It gave no answer in {RUN_SECONDS:g} s.") from None
