"""What the house itself says to members, from one file for each language beside this one."""

import tomllib
from functools import cache
from importlib import resources
from typing import Any

ENGLISH = "en"


@cache
def languages() -> frozenset[str]:
    names = (file.name for file in resources.files(__name__).iterdir())
    return frozenset(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def language_of(*locales: object) -> str:
    """That of the first locale which has a file: `es` for `es-419`."""
    codes = (str(locale).partition("-")[0].lower() for locale in locales)
    return next((code for code in codes if code in languages()), ENGLISH)


def say(language: str, key: str, /, **values: object) -> str:
    """`key` is `section.name`. A message that has a singular takes the value `count`."""
    section, name = key.split(".")
    words = _file(language)[section][name]
    if isinstance(words, dict):
        words = words["one" if values["count"] == 1 else "other"]
    separator = _file(language)["thousands"]
    numbers = {k: f"{v:,}".replace(",", separator) for k, v in values.items() if isinstance(v, int)}
    return str(words).format_map(values | numbers)


@cache
def _file(language: str) -> dict[str, Any]:
    return tomllib.loads((resources.files(__name__) / f"{language}.toml").read_text("utf-8"))
