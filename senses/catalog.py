"""The built-in senses. Importing them loads no numerical or network library.

Each is a module with a function `sense(settings, home, clock)`, which gives a `Sense` to be polled
or a plain channel. Its class `Settings`, if it has one, holds its keys under `[senses]`.
"""

from importlib import import_module
from typing import Any

from pydantic import create_model

from ajar.house.channel import Channel
from ajar.house.clock import Clock
from ajar.house.home import Home
from ajar.house.settings import Settings, validated
from ajar.senses.sense import Sense

SENSES = (
    "powerline.channel",
    "weather",
    "headlines",
    "sky",
    "culture",
)

_MODULES = [import_module(f"ajar.senses.{name}") for name in SENSES]
SensesSettings = create_model(
    "SensesSettings", __base__=tuple(one.Settings for one in _MODULES if hasattr(one, "Settings"))
)


def settings_of(settings: Settings) -> Any:
    return validated(SensesSettings, settings.senses, "ajar.toml", "senses")


def senses(home: Home, settings: Settings, clock: Clock) -> list[Sense[Any] | Channel]:
    given = settings_of(settings)
    return [module.sense(given, home, clock) for module in _MODULES]
