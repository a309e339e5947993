"""Makes a tool of a typed function. Its signature gives the schema, and checks each call."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Annotated, Any

import pydantic

from ajar.engines.fitting import Space
from ajar.engines.tools import ToolSchema
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.prompts.prompt import Block
from ajar.house.text import one_line
from ajar.residents import wakes
from ajar.residents.resident import Resident

Text = Annotated[
    str,
    pydantic.StringConstraints(strip_whitespace=True, min_length=1, max_length=16_000),
    pydantic.WithJsonSchema({"type": "string"}),  # the limits would be read again in every wake
]
Given = str | Block | list[Block]
"""A string is outside text: it is quoted, and cut to fit. Blocks reach her as they are."""
Choices = Callable[[Resident], Mapping[str, str]]
"""The names that a resident may give for an argument, and what the function gets for each."""

_CHECKS = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Use:
    """One call. A function is handed it if it has a parameter called `use`."""

    her: Resident
    wake: wakes.Wake
    step: int
    space: Space
    """What the result may take of her context."""

    @asynccontextmanager
    async def commit(self) -> AsyncIterator[Transaction]:
        """Opened once the slow work is done. The step counts as having worked if it commits."""
        async with self.her.db.write() as tx:
            yield tx
            await wakes.end_step(tx, self.step, failed=False)


@dataclass(frozen=True)
class Tool:
    name: str
    schema: Callable[[Resident], ToolSchema | None]
    """None if she does not have this tool."""
    run: Callable[[Use, str], Awaitable[Given]]
    """Takes the arguments as she wrote them. An `AjarError` goes back to her as a tool error."""
    reads: bool = False
    """It changes and sends nothing, and needs room for its result."""
    added: bool = False
    """It is not ajar's own, and is left out if her context has no room for its description."""


class ToolFailed(AjarError):
    """A tool's own error, which reaches her as quoted text."""

    def __init__(self, said: str) -> None:
        super().__init__("The tool reports an error.")
        self.said = said


def tool(
    *, reads: bool = False, offered: Callable[[Resident], object] = bool, **choices: Choices
) -> Callable[[Callable[..., Given | Awaitable[Given]]], Tool]:
    """The description is the function's docstring or, with none, the template `tools/NAME`."""

    def declare(function: Callable[..., Any]) -> Tool:
        name, parameters = function.__name__, inspect.signature(function, eval_str=True).parameters
        fields: dict[str, Any] = {
            key: (p.annotation, ... if p.default is p.empty else p.default)
            for key, p in parameters.items()
            if key != "use"
        }
        model = pydantic.create_model(name, __config__=_CHECKS, **fields)
        blocks = not inspect.iscoroutinefunction(function)
        awaitable = partial(asyncio.to_thread, function) if blocks else function
        generated = model.model_json_schema()

        def schema(her: Resident) -> ToolSchema | None:
            if not (offered(her) and all(options(her) for options in choices.values())):
                return None
            plain = _plain(generated, generated.get("$defs", {}))
            for key, options in choices.items():
                plain["properties"][key]["enum"] = list(options(her))
            described = inspect.getdoc(function) or her.templates(f"tools/{name}")
            return ToolSchema(name, described, plain)

        async def run(use: Use, written: str) -> Given:
            given: dict[str, Any] = _checked(model, written) | (
                {"use": use} if "use" in parameters else {}
            )
            given |= {key: _chosen(given[key], among(use.her)) for key, among in choices.items()}
            result: Given = await awaitable(**given)
            return result

        return Tool(name, schema, run, reads)

    return declare


def declared_in(modules: Iterable[str]) -> list[Tool]:
    """The tools of these modules of this package, with those that read first."""
    found = [v for name in modules for v in vars(import_module(f".{name}", __package__)).values()]
    return sorted((v for v in found if isinstance(v, Tool)), key=lambda tool: not tool.reads)


def _checked(model: type[pydantic.BaseModel], written: str) -> dict[str, Any]:
    try:
        return dict(model.model_validate_json(written.strip() or "{}"))
    except pydantic.ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
            for problem in error.errors()[:2]
        ]
        raise AjarError(one_line("; ".join(problems), 160)) from None


def _chosen(wanted: str, options: Mapping[str, str]) -> str:
    for name, value in options.items():
        if wanted.strip().casefold() in (name.casefold(), value):
            return value
    raise AjarError(f"The name must be one of: {one_line(', '.join(options), 200)}.")


def _plain(schema: dict[str, Any], defined: dict[str, Any]) -> dict[str, Any]:
    """Without titles or references, which cost tokens and which some servers do not follow."""
    schema = defined.get(schema.get("$ref", "").rpartition("/")[2], {}) | schema
    keys = sorted(schema, key=lambda key: key != "type")  # first, as models are used to seeing it
    plain = {key: schema[key] for key in keys if key not in ("title", "$ref", "$defs")}
    if plain.get("additionalProperties") is False:
        del plain["additionalProperties"]
    if "items" in plain:
        plain["items"] = _plain(plain["items"], defined)
    if "properties" in plain:
        plain["properties"] = {k: _plain(v, defined) for k, v in plain["properties"].items()}
    if "anyOf" in plain:
        plain["anyOf"] = [_plain(option, defined) for option in plain["anyOf"]]
    match plain:
        case {"anyOf": [only, {"type": "null"}], "default": None, **rest}:
            return {**only, **rest}  # she leaves it out
    return plain
