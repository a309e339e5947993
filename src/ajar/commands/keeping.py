"""`ajar backup`, `ajar restore` and `ajar export`."""

from pathlib import Path
from typing import Annotated

import typer

from ajar.commands.common import command, home_of, opened, print_text

app = typer.Typer()


@command(app)
async def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="The zip file to write.")]
) -> None:
    """Copy the house, running or not, into one file. It holds letters, but not `.env`."""
    from ajar.upkeep.backup import back_up

    async with opened(context) as (home, _, db):
        made = await back_up(home, db, file)
    print_text(f"{file} holds the house up to entry {made.entries:,} of its record.")


@command(app)
async def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A file that `ajar backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Set aside the house that is there.")
    ] = False,
) -> None:
    """Check a backup, and put it in the house's folder."""
    from ajar.upkeep.backup import restore as put_back

    home = home_of(context)
    made, aside = await put_back(home, file, replace=replace)
    print_text(f"{home.folder} holds the house as it was at {made.at}. Its record verifies.")
    if aside:
        print_text(f"The files that were in the way are in {aside}.")
    if not home.secrets_file.exists():
        print_text(f"A backup has no secrets: put any token or key in {home.secrets_file} again.")


@command(app)
async def export(context: typer.Context) -> None:
    """Print every row of the database as JSON Lines, sealed letters included."""
    from ajar.upkeep.export import lines

    async with opened(context) as (_, _, db), db.read() as tx:
        async for line in lines(tx):
            print(line)
