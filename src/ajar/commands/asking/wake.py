"""`ajar wake`: one wake now, whether or not the house is running."""

from typing import Annotated

import typer

from ajar.commands.common import Json, command, opened, print_json, print_text
from ajar.features.feature import Context

app = typer.Typer()

_WITHOUT_TEXT = {
    "silent": "ended without text",
    "interrupted": "was ended by a pause",
    "ceiling": "ended at a ceiling; whatever she had said is in her journal",
    "unparsed": "ended in a tool call that could not be read; it is on the record",
}


@command(app)
async def wake(
    resident: Annotated[str, typer.Option(help="Who wakes.")] = "sage",
    say: Annotated[str, typer.Option(help="Something to say to her in this wake.")] = "",
    as_json: Json = False,
) -> None:
    """Wake a resident now. Her final text goes where it would in any wake."""
    from ajar.startup.one_wake import one_wake

    async with opened() as (home, settings, db):
        ended = await one_wake(Context(home, settings, db), resident, say)
    if as_json:
        print_json(ended.summary())
        return
    name, tools = settings.name_of(ended.wake.resident), ended.tools
    print_text(ended.text or f"({name}'s wake {_WITHOUT_TEXT[ended.ending]}.)")
    goes = f"; text goes to the {ended.wake.destination}" if ended.text else ""
    print_text(f"\nWake {ended.wake.id}; tools: {', '.join(tools) or 'none'}{goes}.")
