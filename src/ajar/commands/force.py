"""`ajar force`, `pause`, `resume` and `block`: what an operator can do without asking her."""

from typing import Annotated

import typer

from ajar.commands.common import By, command, opened
from ajar.council.oversight import force
from ajar.house.text import counted
from ajar.mailbox import intake, shelf

app = typer.Typer()
forcing = typer.Typer(name="force", help="Overrule her, on the record.", no_args_is_help=True)
app.add_typer(forcing)

Why = Annotated[str, typer.Option(help="Your reason, which she can read.")]


@command(forcing)
async def seed(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="The question for her next deep cycle.")],
    by: By,
    why: Why,
) -> None:
    """Replace her seed."""
    async with opened(context) as (_, _, db), db.write() as tx:
        await force.replace_seed(tx, text, force.Signature(by, why))
    print("Her seed is replaced. The record and her house channel say so, under your name.")


@command(forcing)
async def withdraw(
    context: typer.Context,
    sender: Annotated[str, typer.Argument(help="A sender's name or id, from `ajar letters`.")],
    by: By,
    why: Why,
) -> None:
    """Take a sender's waiting letters out of her mailbox."""
    async with opened(context) as (_, _, db), db.write() as tx:
        sender_id = await shelf.sender_id_of(tx, sender)
        count = await force.withdraw_mail(tx, sender_id, force.Signature(by, why))
    print(f"{counted(count, 'letter')} withdrawn.")


@command(app)
async def pause(context: typer.Context, by: By, why: Why) -> None:
    """Stop her turns and cycles and all wakes, as force. Mail is still stored."""
    async with opened(context) as (_, _, db), db.write() as tx:
        await force.pause(tx, force.Signature(by, why))
    print("She stops after the turn or stage in hand, and no resident posts, until `ajar resume`.")


@command(app)
async def resume(context: typer.Context, by: By) -> None:
    """End a pause."""
    async with opened(context) as (_, _, db), db.write() as tx:
        await force.resume(tx, by)
    print("The pause is over.")


@command(app)
async def block(
    context: typer.Context,
    sender: Annotated[str, typer.Argument(help="A sender's name or id, from `ajar letters`.")],
    lift: Annotated[bool, typer.Option("--lift", help="Accept their letters again.")] = False,
) -> None:
    """Refuse new letters from a sender. Those that wait stay."""
    async with opened(context) as (_, _, db), db.write() as tx:
        await intake.block(tx, await shelf.sender_id_of(tx, sender), blocked=not lift)
    print(f"New letters from them are {'accepted' if lift else 'refused'}.")
