"""`ajar wake`: one wake now, whether or not the house is running."""

import asyncio
from typing import Annotated

import typer

from ajar.commands.common import Json, command, opened, print_json, print_text
from ajar.council.oversight import force
from ajar.features import residents
from ajar.features.feature import Context
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import storable

app = typer.Typer()

SAID_CHARACTERS = 4000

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
    from ajar.engines.loading import loaded, model_files
    from ajar.residents import consults
    from ajar.residents.wake import Paused
    from ajar.residents.wake import wake as one_wake
    from ajar.startup import setup_changes

    if len(say) > SAID_CHARACTERS:
        raise UsageError(f"--say takes at most {SAID_CHARACTERS:,} characters.")
    async with opened() as (home, settings, db):
        key = consults.resident_named(settings, resident)
        if key == COUNCIL:
            raise UsageError(f"{settings.council.name} has turns, not wakes. Send her a letter.")
        async with db.read() as tx:
            if by := await force.paused_by(tx):  # before the wait for a model
                raise Paused(by)
        model = settings.residents[key].model
        files = await asyncio.to_thread(model_files, home, settings, [model])
        async with loaded(home, settings, [model], files, db.clock) as models:
            her = residents.resident(Context(home, settings, db, models), key)
            async with db.write() as tx:
                await setup_changes.notice_changes_to(tx, her)
            ended = await one_wake(her, "operator", storable(say).strip())
    if ended.fault:
        raise AjarError(f"Wake {ended.wake.id} failed, and nothing was posted: {ended.fault}")
    tools = [step.tool or "unknown" for step in ended.steps]
    if as_json:
        facts = {"wake": ended.wake.id, "outcome": ended.ending, "to": ended.wake.destination}
        print_json({"text": ended.text or "", "tool_calls": tools} | facts)
        return
    print_text(ended.text or f"({her.name}'s wake {_WITHOUT_TEXT[ended.ending]}.)")
    goes = f"; text goes to the {ended.wake.destination}" if ended.text else ""
    print_text(f"\nWake {ended.wake.id}; tools: {', '.join(tools) or 'none'}{goes}.")
