"""`ajar story`."""

import typer

from ajar.commands.common import Json, Since, command, opened, print_json, print_text
from ajar.doors import story as stories
from ajar.house.clock import iso, start_of_span

app = typer.Typer()


@command(app)
async def story(since: Since = None, as_json: Json = False) -> None:
    """Read her seeds, answers and diary pages, and the residents' posts, oldest first."""
    async with opened() as (_, settings, db), db.read() as tx:
        told = await stories.since(tx, settings, start_of_span(since, tx.now))
    if as_json:
        print_json([vars(one) | {"at": iso(one.at)} for one in told])
    else:
        print_text(stories.as_text(told))
