"""`ajar audit` and `ajar audit verify`."""

from dataclasses import asdict
from typing import Annotated

import typer

from ajar.commands.common import Json, Since, command, opened, print_json, print_text
from ajar.house.audit import record
from ajar.house.audit.verify import verify as verify_record
from ajar.house.clock import start_of_span

app = typer.Typer(name="audit")


@command(app, callback=True)
async def audit(
    context: typer.Context,
    kind: Annotated[str | None, typer.Option(help=f"One of: {', '.join(record.Kind)}.")] = None,
    limit: Annotated[int, typer.Option(help="How many of the newest entries.")] = 100,
    since: Since = None,
    as_json: Json = False,
) -> None:
    """Show the record, newest first."""
    if context.invoked_subcommand:
        return
    async with opened() as (_, _, db), db.read() as tx:
        entries = await record.newest(tx, kind, limit, start_of_span(since, tx.now))
    if as_json:
        print_json([entry.flat() for entry in entries])
    elif entries:
        for e in entries:
            turn = "" if e.turn is None else f", turn {e.turn}"
            print_text(f"{e.seq}  {e.at}  {e.kind} by {e.actor}{turn}  {e.summary()}".rstrip())
    else:
        print("The record has no such entry.")


@command(app)
async def verify(
    head: Annotated[
        str | None, typer.Option(help="A hash published earlier, which the chain must still hold.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check the hash chain, and the prompts and outputs that it vouches for."""
    async with opened() as (_, _, db), db.read() as tx:
        verified = await verify_record(tx, head and head.strip().lower())
    if as_json:
        print_json({"ok": True, **asdict(verified)})
    else:
        print(f"The record is whole. Entry {verified.entries:,} is its head: {verified.head}")
