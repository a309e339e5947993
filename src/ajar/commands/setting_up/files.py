"""Changes `ajar.toml` and `.env`, and leaves the rest of each file as its owner wrote it."""

import io
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from dotenv.parser import parse_stream
from tomlkit.items import InlineTable

from ajar.features import FEATURES
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings import Settings, validated

Values = Mapping[str, object]
"""Keys of one section. None takes a key out."""


def tables_with(home: Home, section: str, values: Values) -> dict[str, Any]:
    tables = table = tomllib.loads(_text(home.settings_file))
    for name in section.split("."):
        table = table.setdefault(name, {})
    for key, value in values.items():
        table.pop(key, None) if value is None else table.update({key: value})
    return tables


def settings_with(home: Home, section: str, values: Values) -> Settings:
    """The settings as they would be. Raises if they would be wrong."""
    settings = validated(Settings, tables_with(home, section, values), "That cannot be set")
    for feature in FEATURES:
        feature.validate(settings)
    return settings


def save(home: Home, section: str, values: Values) -> None:
    wanted = tables_with(home, section, values)
    if wanted == tables_with(home, section, {}):
        return
    settings_with(home, section, values)
    table: Any
    document = table = tomlkit.parse(_text(home.settings_file))
    for name in section.split("."):
        table = table.setdefault(name, {} if isinstance(table, InlineTable) else tomlkit.table())
    for key, value in values.items():
        _put(table, key, value)
    text = tomlkit.dumps(document)
    if not _reads_as(text, wanted, section):
        raise AjarError(f"Give [{section}] a heading of its own in {home.settings_file}.")
    _replace(home.settings_file, text)


def _put(table: Any, key: str, value: object) -> None:
    old = table.get(key)
    if value is None:
        table.pop(key, None)
    elif isinstance(old, list) and isinstance(value, list) and value[: len(old)] == old:
        old.extend(value[len(old) :])  # comments between its items stay
    elif old != value:
        table[key] = value


def _reads_as(text: str, wanted: dict[str, Any], section: str) -> bool:
    """A table added among dotted keys can take in the keys that follow it."""
    try:
        tables = table = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    for name in section.split("."):
        table = table.setdefault(name, {})
    return tables == wanted


def save_secret(home: Home, name: str, value: str) -> None:
    lines = parse_stream(io.StringIO(_text(home.secrets_file)))
    others = "".join(
        line.original.string for line in lines if (line.key or "").upper() != name.upper()
    )
    quoted = value.replace("\\", "\\\\").replace("'", "\\'")
    _replace(home.secrets_file, f"{others.rstrip()}\n{name}='{quoted}'\n".lstrip(), 0o600)
    print(f"Saved {name} in {home.secrets_file}, which only you can read.")
    if os.environ.get(name, value) not in (value, ""):
        print(f"{name} is also set in your environment, which wins. Unset it there.")


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig") if file.exists() else ""


def _replace(file: Path, text: str, mode: int | None = None) -> None:
    """A full disk must not leave half of it. A link stays a link."""
    file = file.resolve()
    partial = file.with_name(f"{file.name}.partial")
    try:
        partial.touch(0o600)
        partial.write_text(text, "utf-8")
        partial.chmod(mode or (file.stat().st_mode if file.exists() else 0o600))
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
