"""What every command shares: the house's folder, `--json`, and printing."""

import asyncio
import functools
import json
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ajar.features import checked_settings
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.text import printable
from ajar.upkeep import damage

log = logging.getLogger(__name__)

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Since = Annotated[str | None, typer.Option(help="Only so far back, such as 12h or 7d.")]
By = Annotated[str, typer.Option(help="Your name, for the record.")]

HOME_OPTION: ContextVar[Path | None] = ContextVar("--home", default=None)

Body = Callable[..., Coroutine[Any, Any, None]]


def command(app: typer.Typer, *, callback: bool = False) -> Callable[[Body], Body]:
    """Registers a coroutine as one of `app`'s commands, or as what `app` does with none."""

    def register(body: Body) -> Body:
        @functools.wraps(body)
        def run(**arguments: Any) -> None:
            try:
                asyncio.run(body(**arguments))
            except damage.SYMPTOMS:
                asyncio.run(damage.rule_out(chosen_home().database_file))
                raise

        (app.callback(invoke_without_command=True) if callback else app.command())(run)
        return body

    return register


def chosen_home() -> Home:
    return Home.find(HOME_OPTION.get())


@asynccontextmanager
async def opened() -> AsyncIterator[tuple[Home, Settings, Database]]:
    home = chosen_home()
    settings = checked_settings(home)
    is_new = not (home.database_file.exists() or home.settings_file.exists())
    async with Database.open(home.database_file) as db:
        yield home, settings, db
    if is_new:
        log.warning("%s held no house, so this is a new one. --home names another.", home.folder)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_text(text: str) -> None:
    print(printable(text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    Console().print(table)
