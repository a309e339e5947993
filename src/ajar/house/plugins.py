"""Code that other people wrote: what it is told of the house, and how it is loaded."""

import inspect
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint
from typing import Any, Self, TypeVar

from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import ANTHROPIC_KEY
from ajar.house.text import one_line

T = TypeVar("T")

LOAD_SECONDS = 10.0


@dataclass(frozen=True)
class Plugin:
    """A channel's class or a tool's function is handed one, if it has a parameter `plugin`."""

    name: str
    settings: Mapping[str, Any]
    """Its table in `ajar.toml`, `[plugins.NAME]`."""
    _home: Home = field(repr=False)
    _not_its_own: frozenset[str] = field(repr=False)

    @classmethod
    def of(cls, home: Home, settings: Settings, name: str) -> Self:
        """Entry points called `garden.water` and `garden.weed` share the plugin `garden`."""
        name = name.partition(".")[0]
        keys = [
            "DISCORD_TOKEN",
            ANTHROPIC_KEY,
            *(m.key_env or "" for m in settings.models.values()),
        ]
        return cls(name, settings.plugins.get(name, {}), home, frozenset(map(str.upper, keys)))

    def secret(self, name: str) -> str | None:
        """From the environment, else from the house's `.env`. The house's own keys are refused."""
        if name.upper() in self._not_its_own:
            raise AjarError(f"{name} is one of the house's own keys. A plugin needs its own.")
        return os.environ.get(name) or self._home.secrets().get(name.upper())


def wants_plugin(function: Callable[..., object]) -> bool:
    return "plugin" in inspect.signature(function).parameters


def loaded(entry: EntryPoint, make: Callable[[Any], T]) -> T | str:
    """What `make` makes of the entry point's object, or why that failed or took too long."""
    loading: Future[T | str] = Future()

    def load() -> None:
        try:
            loading.set_result(make(entry.load()))
        except BaseException as error:
            loading.set_result(described(error))

    threading.Thread(target=load, daemon=True).start()
    try:
        return loading.result(LOAD_SECONDS)
    except TimeoutError:
        return f"It did not load in {LOAD_SECONDS:g} s."


def described(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}"[:20_000], 200)
