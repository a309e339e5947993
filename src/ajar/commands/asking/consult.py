"""`ajar consult`: asks the council or a resident before a change is made to her."""

from dataclasses import asdict
from typing import Annotated

import typer

from ajar.commands.common import By, Json, command, opened, print_json, print_text
from ajar.house.clock import iso
from ajar.house.errors import UsageError

app = typer.Typer()


@command(app)
async def consult(
    who: Annotated[str | None, typer.Argument(help="Nova, Sage or another resident.")] = None,
    evidence: Annotated[str, typer.Argument(help="What you have seen, with no verdict.")] = "",
    about: Annotated[str, typer.Option(help="model, prompts or wake-shape.")] = "",
    by: By = "",
    as_json: Json = False,
) -> None:
    """Ask before changing her model, prompts or wake shape. Alone, list consults and answers."""
    from ajar.residents import consults

    if who is None and (about or by):
        raise UsageError("Say whom to consult, and give the evidence.")
    async with opened() as (_, settings, db), db.write() as tx:
        told = who is not None and await consults.ask(tx, settings, who, about, evidence, by)
        listed = await consults.listed(tx, settings)
    if as_json:
        found = [asdict(c) | {"at": iso(c.at), "spent": bool(c.spent)} for c in listed]
        print_json(found[-1] if told else found)
    else:
        print_text(told or "\n\n".join(c.told(settings) for c in listed) or consults.NONE_YET)
