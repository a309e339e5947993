"""`ajar quote`: asks her consent to publish lines of hers."""

from dataclasses import asdict
from typing import Annotated

import typer

from ajar.commands.common import Json, command, opened, print_json, print_table
from ajar.council.oversight import quotes
from ajar.house.errors import UsageError

app = typer.Typer()


@command(app)
async def quote(
    lines: Annotated[
        list[str] | None, typer.Argument(help="Her words, verbatim. With none, list the answers.")
    ] = None,
    by: Annotated[str, typer.Option(help="Your name, for the record.")] = "",
    publish: Annotated[
        int | None, typer.Option(help="A line whose condition you meet.", metavar="NUMBER")
    ] = None,
    withhold: Annotated[
        int | None, typer.Option(help="A line whose condition you do not meet.", metavar="NUMBER")
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask her, by letter, whether lines may be published; or decide on a conditional yes."""
    decided = [number for number in (publish, withhold) if number is not None]
    if len(decided) + bool(lines) > 1:
        raise UsageError("Give lines, --publish or --withhold, and only one of them.")
    async with opened() as (_, settings, db), db.write() as tx:
        if lines:
            await quotes.request(tx, settings, lines, by)
        elif decided:
            await quotes.decide(tx, decided[0], by, publish=publish is not None)
        listed = await quotes.listed(tx)
    if as_json:
        print_json([asdict(line) | {"public": line.public} for line in listed])
    elif listed:
        print_table(
            ("Number", "Line", "Answer", "Her words", "Public"),
            (
                (q.id, q.line, q.answer or "none yet", q.words, "yes" if q.public else "no")
                for q in listed
            ),
        )
    else:
        print("She has not been asked about any line.")
