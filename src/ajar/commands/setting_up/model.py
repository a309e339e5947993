"""Chooses the default model, and tries one on a server before it is saved."""

import asyncio
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ajar.commands.common import print_text
from ajar.commands.keeping.fetch import too_little_memory
from ajar.commands.setting_up import files
from ajar.commands.setting_up.dialogue import IS_SET, NONE, Dialogue, picked
from ajar.features.models import RefusedKey, listed_by
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import ANTHROPIC_URL, DEFAULT_REPO, ModelSettings
from ajar.probes import model as probes
from ajar.probes.scratch_house import scratch_nova

SECTION = "models.default"
EXAMPLE = "http://localhost:11434/v1"
_OF_ANY_MODEL = {"temperature", "threads", "gpu_layers", "timeout_seconds"}


@dataclass(frozen=True)
class Flags:
    source: str | None
    name: str | None
    key_env: str | None
    prices: str | None


def choose(home: Home, talk: Dialogue, flags: Flags) -> None:
    now = home.settings().models["default"]
    talk.say(
        "\nShe needs a model. Give a name on Hugging Face or a GGUF file to run it here,\n"
        f"a server's URL such as {EXAMPLE}, or the word anthropic."
    )
    if now.repo == DEFAULT_REPO and (lack := too_little_memory()):
        talk.say(f"{lack}\nSmaller models cannot work her dial, so she needs one on a server.")
    shown = now.repo or now.path or now.base_url
    talk.ask("Model", flags.source, partial(_take, home, talk, flags, now), shown)


def _take(home: Home, talk: Dialogue, flags: Flags, now: ModelSettings, answer: str) -> None:
    values = _source(answer) if answer not in ("", now.path) else {}
    if all(_alike(getattr(now, key), value) for key, value in values.items()):
        values = {"repo": now.repo} if now.repo else {}
    else:  # another server must not get this one's key, nor another model its context
        values = dict.fromkeys(ModelSettings.model_fields.keys() - _OF_ANY_MODEL) | values
    anthropic = values.get("api") == "anthropic"
    model = _with(home, values | ({"name": "unchosen"} if anthropic else {}))
    if model.repo == DEFAULT_REPO and (lack := too_little_memory()):
        raise AjarError(f"{lack} Give a server's URL, such as --model {EXAMPLE}.")
    if model.local and (flags.name or flags.key_env or flags.prices):
        raise UsageError("--model-name, --key-env and --prices go with a model on a server.")
    if not model.local and (values or talk.asks or flags.name or flags.key_env or flags.prices):
        try:
            _ask_the_server(home, talk, flags, values, model)
        except AjarError as error:
            if values or isinstance(error, UsageError):
                raise
            talk.problems.append(str(error))  # its server is down, and the rest can still be set
    files.save(home, SECTION, values)
    if model.local and model != now and model.repo != DEFAULT_REPO:
        print("She makes no lasting move on this model until it has passed `ajar probe dial`.")


def _alike(one: object, other: object) -> bool:
    """An address is the same with and without its /v1."""
    return len({str(each).rstrip("/").removesuffix("/v1") for each in (one, other)}) == 1


def _source(answer: str) -> dict[str, Any]:
    if (
        answer.lower() == "anthropic"
        or answer.startswith(ANTHROPIC_URL + "/")
        or answer == ANTHROPIC_URL
    ):
        return {"api": "anthropic", "url": None}
    if "://" in answer:
        return {"url": answer.rstrip("/").removesuffix("/chat/completions")}
    if answer.lower().endswith(".gguf"):
        if not (file := Path(answer).expanduser().absolute()).is_file():
            raise UsageError(f"There is no file at {file}.")
        return {"path": str(file)}
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", answer):
        raise UsageError(
            f"Give a name such as {DEFAULT_REPO}, a .gguf file, or a URL such as {EXAMPLE}."
        )
    return {"repo": answer}


def _ask_the_server(
    home: Home, talk: Dialogue, flags: Flags, values: dict[str, Any], model: ModelSettings
) -> None:
    """Adds to `values` the key, the name and the prices with which the model answered."""
    variable = flags.key_env or model.key_name or _variable_for(model)
    key = home.secret(variable)
    ask_for_key = partial(talk.ask, "The server's key", None, str, secret=True)
    if model.base_url.startswith("https:") or flags.key_env:  # some list their models to anyone
        key = ask_for_key(IS_SET if key else NONE) or key
    if flags.key_env and not key:
        raise UsageError(f"{variable} is not set, in the environment or in {home.secrets_file}.")
    try:
        names = _list(model, key, values)
    except RefusedKey:
        if not (key := ask_for_key()):
            raise AjarError(
                f"The server wants a key that it accepts. Put one in {variable}."
            ) from None
        names = _list(model, key, values)
    if key and variable != model.key_name:
        values["key_env"] = variable
    if key and key != home.secret(variable):
        files.save_secret(home, variable, key)

    now = home.settings().models["default"].name if "name" not in values else None
    talk.show(names)
    default = now or (names[0] if len(names) == 1 else "")
    name = talk.ask("Which model", flags.name, partial(_name, names, default), default or NONE)
    if name != now:
        values["name"] = name
    if (model := _with(home, values)).may_charge or flags.prices:
        talk.say(f"She spends at most ${model.daily_dollars:g} a day on it, counted by its prices.")
        shown = "{:g} {:g}".format(*model.prices) if model.prices else NONE
        question = "Dollars for a million tokens, read and written, such as 3 15"
        values |= talk.ask(question, flags.prices, partial(_prices, model), shown)
    if values:
        print("Trying it.")
        print_text(asyncio.run(_reply(home, files.settings_with(home, SECTION, values))))
        print("`ajar probe model` tries it on the dial, a tool and a long prompt.")


def _with(home: Home, values: dict[str, Any]) -> ModelSettings:
    return files.settings_with(home, SECTION, values).models["default"]


def _variable_for(model: ModelSettings) -> str:
    """One for each server, so that none is sent another's key."""
    return "KEY_" + re.sub(r"[^A-Z0-9]", "_", urlsplit(model.base_url).netloc.upper())


def _list(model: ModelSettings, key: str | None, values: dict[str, Any]) -> list[str]:
    """Servers print their address without the /v1 under which they serve."""
    names = asyncio.run(listed_by(model, key, "the address"))
    if not names and values.get("url") and not urlsplit(model.base_url).path:
        longer = model.model_copy(update={"url": f"{model.base_url}/v1"})
        if names := asyncio.run(listed_by(longer, key, "the address")):
            values["url"] = longer.url
    return names


def _name(names: list[str], default: str, answer: str) -> str | None:
    if names and (answer or not default):
        if not answer:
            raise UsageError(f"Choose a model, or give --model-name, such as {names[0]}.")
        return picked(answer, {name: name for name in names}, "model")
    return answer or default or None


def _prices(model: ModelSettings, answer: str) -> dict[str, float]:
    if not answer and model.prices:
        return {}
    try:
        read, written = map(float, answer.replace("$", "").replace(", ", " ").split())
    except ValueError:
        raise UsageError(
            'Give two prices, such as --prices "3 15", or "0 0" if it is free.'
        ) from None
    return {"input_price": read, "output_price": written}


async def _reply(home: Home, settings: Settings) -> str:
    async with scratch_nova(home, settings.model_copy(update={"seats": {}})) as nova:
        return await probes.reply(nova)
