"""The grammar of a step: any text at all, but a tool call once begun can only be a valid one."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ajar.engines.tools import CLOSES, OPENS, Tool

MOST_CALLS = 4
"""In one step. Small models would otherwise repeat a call until the context is full."""

_JSON = r"""
gap ::= [ \n]{0,2}
string ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\/bfnrt] | "\\u" [0-9a-fA-F]{4})* "\""
integer ::= "0" | [1-9] [0-9]{0,8}
"""


def grammar(tools: Sequence[Tool], *, forced: bool, most: int = MOST_CALLS) -> str:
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


def _call(tool: Tool) -> str:
    required = tool.parameters.get("required", ())
    arguments = ""
    for n, (name, schema) in enumerate(tool.parameters["properties"].items()):
        argument = ('"," gap ' if n else "") + f"{_key(name)} {_value(schema)}"
        arguments += f" {argument}" if name in required else f" ({argument})?"
    return (
        f'"{{" gap {_key("name")} {_literal(json.dumps(tool.name))} "," gap'
        f' {_key("arguments")} "{{" gap{arguments} gap "}}" gap "}}"'
    )


def _value(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        spelled = (json.dumps(option, ensure_ascii=False) for option in schema["enum"])
        return f"({' | '.join(map(_literal, spelled))})"
    return str(schema["type"])


def _key(name: str) -> str:
    return _literal(f'"{name}":') + " gap"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
