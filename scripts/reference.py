"""Writes the manual's tables of commands and settings from the code. `make docs` runs it.

A command's row is its docstring's first paragraph, and a setting's is the string under its field.
"""

import ast
import importlib
import inspect
import itertools
import json
import re
from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

from ajar.bot.commands.common import FOR_MEMBERS
from ajar.cli import app
from ajar.features import SLASH_COMMANDS
from ajar.house.settings import Settings
from ajar.senses.catalog import SensesSettings

DOCS = Path(__file__).resolve().parent.parent / "docs"
GENERATED = re.compile(r"(?s)(<!-- (\w+): written by `make docs` -->\n).*?(<!-- end -->)")


def table(headings, rows):
    def line(cells):
        cells = (" ".join(cell.replace("|", r"\|").split()).removesuffix(".") for cell in cells)
        return f"| {' | '.join(cells)} |\n"

    return line(headings) + "|---" * len(headings) + "|\n" + "".join(map(line, rows))


def commands():
    rows = sorted(_commands(typer.main.get_command(app), []))
    return table(("Command", "Does"), rows)


def _commands(command, names):
    inner = getattr(command, "commands", {})
    if names and (not inner or command.invoke_without_command):
        usage = " ".join([*names, *map(_parameter, command.params)])
        yield f"`{usage}`", command.help.partition("\n\n")[0]
    for name, one in inner.items():
        yield from _commands(one, [*names, name])


def _parameter(one):
    if one.param_type_name == "argument":
        name = one.name.upper() + "..." * (one.nargs == -1)
    else:
        name = one.opts[0]
    return _marked(name, one.required)


def _marked(name, required):
    return name if required else f"[{name}]"


def slash():
    rows = {True: [], False: []}
    for module in SLASH_COMMANDS:
        for whole in importlib.import_module(f"ajar.bot.commands.{module}").COMMANDS:
            for one in getattr(whole, "commands", [whole]):
                names = [_marked(p.display_name, p.required) for p in one.parameters]
                usage = " ".join([one.qualified_name, *names])
                rows[whole.extras == FOR_MEMBERS].append((f"`/{usage}`", one.description))
    members = table(("For members", "Does"), sorted(rows[True]))
    return f"{members}\n{table(('For operators', 'Does'), sorted(rows[False]))}"


def settings():
    parts = []
    for name, field in Settings.model_fields.items():
        each = get_args(field.annotation)[-1:]
        section = SensesSettings if name == "senses" else each[0] if each else field.annotation
        if inspect.isclass(section) and issubclass(section, BaseModel):
            heading = f"{name}.NAME" if each and name != "senses" else name
            rows = table(("Key", "Default", "Meaning"), _keys(section))
            parts.append(f"### `[{heading}]`\n\n{rows}")
    return "\n".join(parts)


def _keys(section):
    meanings = dict(_meanings(section))
    for key, field in section.model_fields.items():
        default = field.get_default(call_default_factory=True)
        shown = "" if field.is_required() or default in (None, "", (), {}) else json.dumps(default)
        yield f"`{key}`", shown and f"`{shown}`", meanings.get(key, "")


def _meanings(section):
    for base in section.__mro__:
        if base is not SensesSettings and base.__module__.startswith("ajar."):
            body = ast.parse(inspect.getsource(base)).body[0].body
            for field, below in itertools.pairwise(body):
                if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
                    yield field.target.id, below.value.value


def current(text):
    """A page with its tables as the code now gives them."""
    makers = {"commands": commands, "slash": slash, "settings": settings}
    return GENERATED.sub(lambda found: f"{found[1]}{makers[found[2]]()}{found[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(current(page.read_text("utf-8")), "utf-8")
