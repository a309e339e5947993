"""`ajar force`, `pause`, `resume` and `block`: what an operator can do without asking her."""

from typing import Annotated

import typer

from ajar.commands.common import By, Json, command, opened, print_json, print_table
from ajar.council.oversight import force
from ajar.doors import blocking
from ajar.house.errors import UsageError
from ajar.house.text import counted
from ajar.mailbox import shelf
from ajar.terminal.login import user_name

app = typer.Typer()
forcing = typer.Typer(name="force", help="Overrule her, on the record.", no_args_is_help=True)
app.add_typer(forcing)

Why = Annotated[str, typer.Option(help="Your reason, which she can read.")]


@command(forcing)
async def seed(
    text: Annotated[str, typer.Argument(help="The question for her next deep cycle.")],
    by: By,
    why: Why,
) -> None:
    """Replace her seed."""
    async with opened() as (_, _, db), db.write() as tx:
        await force.replace_seed(tx, text, force.Signature(by, why))
    print("Her seed is replaced. The record and her house channel say so, under your name.")


@command(forcing)
async def withdraw(
    sender: Annotated[str, typer.Argument(help="A sender's name or id, from `ajar letters`.")],
    by: By,
    why: Why,
) -> None:
    """Take a sender's waiting letters out of her mailbox."""
    async with opened() as (_, _, db), db.write() as tx:
        sender_id = await shelf.sender_id_of(tx, sender)
        count = await force.withdraw_mail(tx, sender_id, force.Signature(by, why))
    print(f"{counted(count, 'letter')} withdrawn.")


@command(app)
async def pause(by: By, why: Why) -> None:
    """Stop her turns and cycles and all wakes, as force. Mail is still stored."""
    async with opened() as (_, _, db), db.write() as tx:
        await force.pause(tx, force.Signature(by, why))
    print("She stops after the turn or stage in hand, and no resident posts, until `ajar resume`.")


@command(app)
async def resume(by: By) -> None:
    """End a pause."""
    async with opened() as (_, _, db), db.write() as tx:
        await force.resume(tx, by)
    print("The pause is over.")


@command(app)
async def block(
    sender: Annotated[
        str | None,
        typer.Argument(help="A sender's name or id. Without one, the blocks are listed."),
    ] = None,
    lift: Annotated[bool, typer.Option("--lift", help="Accept their messages again.")] = False,
    by: Annotated[
        str | None, typer.Option(help="Your name, for the record. Else your login.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Refuse a sender's new letters and messages. Letters that wait stay."""
    if lift and sender is None:
        raise UsageError("Say whose block to lift. `ajar block` lists them.")
    async with opened() as (_, _, db), db.write() as tx:
        if sender is not None:
            sender_id = await shelf.sender_id_of(tx, sender)
            await blocking.block(tx, sender_id, user_name() if by is None else by, blocked=not lift)
        blocks = await blocking.listed(tx)
    if as_json:
        print_json(blocks)
    elif sender is not None:
        print(f"New letters and messages from them are {'accepted' if lift else 'refused'}.")
    elif blocks:
        print_table(("Id", "Name", "Since", "By"), (list(one.values()) for one in blocks))
    else:
        print(blocking.NONE)
