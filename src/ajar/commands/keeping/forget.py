"""`ajar forget`."""

import sys
from typing import Annotated

import typer

from ajar.commands.common import command, opened, print_text
from ajar.house.errors import AjarError, StorageError, UsageError
from ajar.house.privacy import forgetting
from ajar.house.text import printable
from ajar.mailbox import intake

app = typer.Typer()


@command(app)
async def forget(
    sender: Annotated[str, typer.Argument(help="A name, a Discord id or a sender's id.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a person's name and words from the house. It cannot be undone."""
    from ajar.upkeep.forgetting import carry_out, identify
    from ajar.upkeep.service import is_running

    async with opened() as (home, _, db):
        await carry_out(home, db, running=is_running(home))  # whatever was left unfinished
        async with db.read() as tx:
            sender_id = await identify(tx, sender)
        if not yes:
            _confirm(sender_id)
        async with db.write() as tx:
            await intake.withdraw_all(tx, sender_id)
            request = await forgetting.ask(tx, sender_id)
        if is_running(home):
            print("It is done as soon as no turn, cycle or wake is in progress.", file=sys.stderr)
        while True:
            try:
                await carry_out(home, db, running=is_running(home))
            except StorageError as error:
                raise AjarError(f"{error} The next `ajar run` finishes the erasure.") from None
            async with db.read() as tx:
                if receipt := await forgetting.receipt(tx, request):
                    return print_text(receipt)
            await db.clock.wait(forgetting.POLL_SECONDS)


def _confirm(sender_id: str) -> None:
    if not sys.stdin.isatty():
        raise UsageError(f"This would erase {sender_id} for good. Add --yes to do it.")
    if not typer.confirm(printable(f"Erase {sender_id} for good?")):
        raise AjarError("Nothing was erased.")
