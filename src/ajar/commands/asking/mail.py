"""`ajar send` and `ajar letters`."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from ajar.api import House
from ajar.commands.common import Json, command, opened, print_json, print_table
from ajar.house.errors import UsageError
from ajar.mailbox.intake import OPEN_NOTICE

app = typer.Typer()


@command(app)
async def send(
    sender: Annotated[str, typer.Option("--from", help="The name on the envelope.")],
    text: Annotated[
        str | None, typer.Argument(help="The letter, or - to read standard input.")
    ] = None,
    is_open: Annotated[
        bool, typer.Option("--open", help="Let her council hear it, once she has read it.")
    ] = False,
    attach: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A picture, a recording or a text file. Repeatable."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Store a sealed letter."""
    if text is None and not attach:
        raise UsageError("A letter needs its TEXT, or a file after --attach.")
    async with opened() as (home, settings, db):
        if text == "-":
            text = _standard_input(settings.mail.max_characters)
        with warnings.catch_warnings(record=True) as unread:
            warnings.simplefilter("always", UserWarning)
            letter = await House(home, db).send(
                sender, text or "", open=is_open, attach=attach or ()
            )
    for warning in unread:
        print(warning.message, file=sys.stderr)
    if as_json:
        print_json({"id": letter, "state": "waiting"})
    else:
        print(f"Letter {letter} is stored, sealed. `ajar letters` will show any reply.")
        if is_open:
            print(OPEN_NOTICE)


@command(app)
async def letters(as_json: Json = False) -> None:
    """List the letters, without their bodies, and her replies."""
    async with opened() as (home, _, db):
        found = await House(home, db).letters()
    if as_json:
        print_json(found)
    elif found:
        columns = ("id", "sender", "standing", "read_turn", "reply")
        print_table(
            ("Letter", "From", "State", "Turn", "Reply"),
            ([letter[column] for column in columns] for letter in found),
        )
        for letter in found:
            if names := ", ".join(letter["unread_files"]):
                print(f"When she opened letter {letter['id']}, the house could not read {names}.")
    else:
        print("There are no letters.")


def _standard_input(limit: int) -> str:
    """Reads no further than it takes to see that the letter is too long."""
    try:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as stream:
            text = stream.read(limit + 2)
    except UnicodeDecodeError:
        raise UsageError("Standard input is not UTF-8 text. Nothing was stored.") from None
    return text if len(text) == limit + 2 else text.removesuffix("\n")
