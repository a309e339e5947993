"""The models that seats and residents run on, and the ways of measuring one."""

import difflib
import json
import os
from contextlib import suppress
from functools import partial

from ajar.engines.caller import is_named
from ajar.engines.loading import checked_key
from ajar.features.feature import Check, Feature
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import ModelSettings
from ajar.house.text import one_line
from ajar.upkeep.reachable import answer_of


class RefusedKey(AjarError):
    pass


def checks(home: Home, settings: Settings) -> dict[str, Check]:
    from ajar.features import models_needed  # of the list that this feature is on

    used = models_needed(settings)

    async def check(name: str) -> str:
        idle = "" if name in used else " No seat or resident uses it."
        return await _model(home, settings, name) + idle

    named = [name for name in settings.models if name in used or name != "default"]
    return {f"model {name}": partial(check, name) for name in named}


async def _model(home: Home, settings: Settings, name: str) -> str:
    model = settings.models[name]
    if model.local:
        return _weights(home, name, model)
    listed = await listed_by(model, checked_key(home, settings, name), f"models.{name}.url")
    if model.name and listed and not any(is_named(model.name, one) for one in listed):
        near = difflib.get_close_matches(model.name, listed, 5, cutoff=0)
        raise AjarError(
            f"Its server does not list {model.name}. "
            f"Set models.{name}.name to one that it has, such as {one_line(', '.join(near), 200)}."
        )
    return f"Its server answers. `ajar probe model {name}` tries it."


async def listed_by(model: ModelSettings, key: str | None, setting: str) -> list[str]:
    """The names of all its server's models, or none if that does not give them all."""
    url, headers = f"{model.base_url}/models", {"Authorization": f"Bearer {key}"} if key else {}
    if model.api == "anthropic":
        url = f"{model.base_url}/v1/models?limit=1000"
        headers = {"x-api-key": key or "", "anthropic-version": "2023-06-01"}
    status, body = await answer_of(url, headers, setting)
    if status in (401, 403):
        raise RefusedKey(
            f"Its server refuses the key. Correct {model.key_name or 'or set key_env'}."
        )
    with suppress(ValueError, KeyError, TypeError):
        listing = json.loads(body)
        names = [str(model["id"]).removeprefix("models/") for model in listing["data"]]
        return [] if listing.get("has_more") else names
    return []


def _weights(home: Home, name: str, model: ModelSettings) -> str:
    from ajar.engines.fetching import cached_file  # slow to import

    file = cached_file(model) if model.path is None else home.resolve(model.path)
    if model.path is None and not file.exists():
        return f"{model.repo} will be downloaded at the next start."
    cure = f"Correct models.{name}.path." if model.path else "Delete it, to fetch it anew."
    if not (file.is_file() and os.access(file, os.R_OK)):
        raise AjarError(f"There is no readable file at {file}. {cure}")
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise AjarError(f"{file} is not a GGUF file. {cure}")
    return f"{file.name} is here ({file.stat().st_size / 1e9:.1f} GB)."


FEATURE = Feature(checks=checks, commands=["keeping.fetch", "measuring.probe", "measuring.bench"])
