"""Makes a server's definition of a tool fit for a model, and checks her arguments against it."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ajar.engines.servers.text import defused
from ajar.engines.tools import ToolSchema, compact
from ajar.house.errors import AjarError
from ajar.house.settings.mcp import McpSettings, offered_as
from ajar.house.text import one_line

DEFINITION_CHARACTERS = 100_000
DESCRIPTION_CHARACTERS = 600
ARGUMENT_CHARACTERS = 200
SCHEMA_CHARACTERS = 8_000
DEEPEST = 6
MOST_WRITTEN = 16_000

# No `pattern`, since a server's regular expression could run for ever.
_KEPT = ("type", "enum", "const", "default", "format", "required", "minimum", "maximum")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


def shown(server: str, section: McpSettings, tool: str, definition: str) -> ToolSchema:
    """Without the arguments that the operator has fixed. Raises `ValueError` with the cause."""
    import jsonschema

    if len(definition) > DEFINITION_CHARACTERS:
        raise ValueError(f"its definition has over {DEFINITION_CHARACTERS:,} characters")
    try:
        given = json.loads(definition)
        plain = _plain(given["input_schema"], given["input_schema"], DEEPEST, [SCHEMA_CHARACTERS])
        free = {k: v for k, v in plain.get("properties", {}).items() if k not in section.arguments}
        required = [key for key in plain.get("required", ()) if key in free]
        written = _tame(compact({"type": "object", "properties": free, "required": required}))
        parameters = from_json(written, allow_inf_nan=False)
        jsonschema.Draft202012Validator.check_schema(parameters)
    except (jsonschema.SchemaError, TypeError, AttributeError, LookupError, json.JSONDecodeError):
        raise ValueError("its schema is not valid") from None
    said = _tame(one_line(given["description"] or "", DESCRIPTION_CHARACTERS)).replace("”", "″")
    asks = "It runs once an operator approves. " if tool in section.ask else ""
    return ToolSchema(offered_as(server, tool), f"{asks}Its server says: “{said}”", parameters)


def fixed(section: McpSettings, definition: str) -> dict[str, Any]:
    """Those of the operator's arguments that this tool takes."""
    taken = json.loads(definition)["input_schema"].get("properties") or {}
    return {key: value for key, value in section.arguments.items() if key in taken}


def checked(schema: ToolSchema, written: str) -> dict[str, Any]:
    """Her arguments. One that she was not shown is refused, so she cannot undo a fixed one."""
    import jsonschema

    if len(written) > MOST_WRITTEN:
        raise AjarError(f"The arguments may have at most {MOST_WRITTEN:,} characters.")
    with suppress(ValueError):
        given = from_json(written.strip() or "{}", allow_inf_nan=False)
        json.dumps(given, allow_nan=False)  # such as 1e999
        closed = {**schema.parameters, "additionalProperties": False}
        if wrong := next(jsonschema.Draft202012Validator(closed).iter_errors(given), None):
            where = ".".join(map(str, wrong.path)) or "arguments"
            raise AjarError(one_line(f"{where}: {wrong.message}", 160))
        return dict(given)
    raise AjarError("The arguments must be one JSON object.")


def _plain(schema: Any, root: Mapping[str, Any], depth: int, left: list[int]) -> dict[str, Any]:
    """The keywords that a model needs, with references followed. `left` is the room for them."""
    if depth == 0 or not isinstance(schema, dict):
        return {}
    if len(only := schema.get("allOf", ())) == 1:
        schema = only[0] | schema
    if (reference := schema.get("$ref", "")).startswith("#/"):
        schema = _found(root, reference) | schema
    plain = {key: schema[key] for key in _KEPT if schema.get(key) not in (None, [])}
    if described := schema.get("description"):
        plain["description"] = one_line(described, ARGUMENT_CHARACTERS)
    left[0] -= len(compact(plain)) + len(compact(list(schema.get("properties") or ())))
    if left[0] < 0:
        raise ValueError(f"its schema has over {SCHEMA_CHARACTERS:,} characters")

    def within(part: Any) -> dict[str, Any]:
        return _plain(part, root, depth - 1, left)

    if "items" in schema:
        plain["items"] = within(schema["items"])
    if properties := schema.get("properties"):
        plain["properties"] = {key: within(value) for key, value in properties.items()}
    if options := schema.get("anyOf") or schema.get("oneOf"):
        plain["anyOf"] = list(map(within, options))
    return plain


def _found(root: Any, reference: str) -> Any:
    for key in reference.split("/")[1:]:
        root = root[int(key) if isinstance(root, list) else key]
    return root


def _tame(text: str) -> str:
    """A chat template puts the list of tools among its own text, where control tokens count."""
    return defused(_PRIVATE_USE.sub("\ufffd", text))
