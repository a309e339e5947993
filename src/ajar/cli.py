"""The `ajar` command: gathers the subcommands, and turns errors into a line or two."""

import importlib
import logging
import os
import sys
import threading
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from ajar.commands.common import HOME_OPTION
from ajar.features import FEATURES
from ajar.house.errors import AjarError
from ajar.house.text import printable

EXIT_SECONDS = 3

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

for feature in FEATURES:
    for name in feature.commands:
        app.add_typer(importlib.import_module(f"ajar.commands.{name}").app)


def _print_version(asked: bool) -> None:
    if asked:
        print(metadata.version("ajar"))
        raise typer.Exit


@app.callback()
def ajar(
    home: Annotated[
        Path | None,
        typer.Option(help="The house's folder. Else AJAR_HOME, else your data folder."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A council of language models that receives only what it chose to receive."""
    HOME_OPTION.set(home)


class _Lines(logging.Handler):
    """Writes to whatever standard error is now, since the live view replaces it."""

    def emit(self, entry: logging.LogRecord) -> None:
        print(printable(self.format(entry)), file=sys.stderr)


def main() -> None:
    try:
        _run()
    except SystemExit as end:
        # Python waits for every thread at exit, and a plugin's may never end.
        timer = threading.Timer(EXIT_SECONDS, os._exit, [end.code or 0])
        timer.daemon = True
        timer.start()
        raise


def _run() -> None:
    # A stream that was closed at the start is None, and its number would go to the next file.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[_Lines()])
    logging.getLogger("ajar").setLevel(logging.INFO)
    # Bytes that are not UTF-8 would reach us as halves of characters, which cannot be stored.
    if any(not _is_text(argument) for argument in sys.argv):
        _fail("An argument is not UTF-8 text.", 2)
    try:
        app(prog_name="ajar")
    except AjarError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)


def _is_text(argument: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in argument)


def _fail(message: str, code: int) -> None:
    print(printable(message), file=sys.stderr)
    sys.exit(code)
