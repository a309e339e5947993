"""The grammar of a step: any text at all, but a tool call once begun can only be a valid one."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ajar.engines.tools import CLOSES, OPENS, ToolSchema, compact

MOST_CALLS = 4
"""In one step. Small models would otherwise repeat a call until the context is full."""

_JSON = r"""
gap ::= [ \n]{0,2}
string ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\/bfnrt] | "\\u" [0-9a-fA-F]{4})* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,17})
number ::= integer ("." [0-9]{1,17})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" gap (value ("," gap value)*)? gap "]"
object ::= "{" gap (string ":" gap value ("," gap string ":" gap value)*)? gap "}"
value ::= string | number | boolean | null | array | object
"""


def grammar(tools: Sequence[ToolSchema], *, forced: bool, most: int = MOST_CALLS) -> str:
    """In llama.cpp's GBNF.

    Its lazy grammars abort the process when the token that sets one off does not fit it, so the
    free text is part of this one: a rule for each letter of the marker that has been matched.
    """
    opens, closes = _literal(OPENS), _literal(CLOSES)
    rules = [
        f"root ::= {opens} calls" if forced else "root ::= text0",
        f"calls ::= body (gap {opens} body){{0,{most - 1}}}",
        # SmolLM2 was taught to put its calls in a list.
        f'body ::= gap (call | "[" call ("," gap call){{0,{most - 1}}} "]") gap {closes}',
        f"call ::= {' | '.join(f'({_call(tool)})' for tool in tools)}",
        'text0 ::= "" | "<" text1 | [^<] text0',
    ]
    for n, letter in enumerate(OPENS[1:], 1):
        then = "calls" if n + 1 == len(OPENS) else f"text{n + 1}"
        rules.append(f'text{n} ::= "" | "{letter}" {then} | "<" text1 | [^<{letter}] text0')
    return "\n".join(rules) + _JSON


def _call(tool: ToolSchema) -> str:
    return (
        f'"{{" gap {_key("name")} {_literal(json.dumps(tool.name))} "," gap'
        f' {_key("arguments")} {_value(tool.parameters)} gap "}}"'
    )


def _value(schema: Any) -> str:
    """Holds a value to its type and shape. The tool checks the rest, such as a number's range."""
    match schema:
        case {"const": only}:
            return _literal(compact(only))
        case {"enum": options}:
            return _either(_literal(compact(option)) for option in options)
        case {"anyOf": options} | {"oneOf": options}:
            return _either(map(_value, options))
        case {"type": [*kinds], **rest}:
            return _either(_value({**rest, "type": kind}) for kind in kinds)
        case {"type": "array", "items": item}:
            return f'"[" gap ({_value(item)} ("," gap {_value(item)})*)? gap "]"'
        case {"type": "object", "properties": properties}:
            return f'"{{" gap {_members(properties, schema.get("required", ()))} gap "}}"'
        case {"type": str(kind)} if f"\n{kind} ::=" in _JSON:
            return kind
    return "value"


def _members(properties: Mapping[str, object], required: Sequence[str]) -> str:
    """In their order, each at most once. Any up to the first required one may come first."""
    members = [(f"{_key(name)} {_value(of)}", name in required) for name, of in properties.items()]
    starts = []
    for n, (first, is_required) in enumerate(members, 1):
        later = (f'("," gap {member}){"" if needed else "?"}' for member, needed in members[n:])
        starts.append(" ".join([first, *later]))
        if is_required:
            return _either(starts)
    return _either([*starts, '""'])


def _either(options: Iterable[str]) -> str:
    return f"({' | '.join(options)})"


def _key(name: str) -> str:
    return _literal(f'"{name}":') + " gap"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
