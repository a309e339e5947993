"""`ajar tools`: the calls that wait for an approval, and the tools that have changed."""

import json
from collections.abc import Sequence
from typing import Annotated

import typer

from ajar.commands.common import By, Json, command, opened, print_json, print_text
from ajar.house.clock import iso
from ajar.house.errors import AjarError
from ajar.house.settings.mcp import offered_as
from ajar.mcp import approvals, cards, definitions
from ajar.terminal.login import user_name

app = typer.Typer(name="tools", help="Decide on residents' calls, and on changed MCP tools.")

CardId = Annotated[str, typer.Argument(help="As `ajar tools` shows it.")]


@command(app, callback=True)
async def tools(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    async with opened() as (_, settings, db), db.read() as tx:
        waiting, changes = await cards.waiting(tx), await definitions.withheld(tx)
    if as_json:
        print_json(
            {
                "cards": list(map(_card_json, waiting)),
                "changes": list(map(_change_json, changes)),
            }
        )
        return
    for card in waiting:
        _show(card.rows(settings), f"ajar tools approve {card.id}", f"ajar tools decline {card.id}")
    for change in changes:
        _show(change.rows(), f"ajar tools accept {change.id}")
    if not (waiting or changes):
        print_text("No call waits for an approval, and no tool is withheld.")


@command(app)
async def approve(card: CardId, by: By = "", as_json: Json = False) -> None:
    """Run exactly that call, once. Her next wake gets the result."""
    async with opened() as (home, _, db):
        outcome = await approvals.approve(home, db, card, by or user_name())
    if outcome.failed:
        raise AjarError(f"{outcome.told}\n{outcome.text}".strip())
    if as_json:
        print_json({"result": outcome.text})
    else:
        print_text(f"{outcome.told} Her next wake gets this:\n\n{outcome.text}")


@command(app)
async def decline(card: CardId, by: By = "") -> None:
    """Refuse that call. Her next wake is told."""
    async with opened() as (_, _, db), db.write() as tx:
        await cards.decline(tx, card, by or user_name())
    print_text("It is declined, and nothing was run.")


@command(app)
async def accept(change: CardId, by: By = "") -> None:
    """Offer a changed tool again, as it now is."""
    async with opened() as (_, _, db), db.write() as tx:
        accepted = await definitions.accept(tx, change, by or user_name())
    print_text(f"{offered_as(accepted.server, accepted.tool)} can be used again.")


def _show(rows: Sequence[tuple[str, str]], *commands: str) -> None:
    """Not as a table, whose wrapping would hide where a value's own spaces are."""
    for label, value in rows:
        print_text(f"{label}:\n{value}" if "\n" in value else f"{label}: {value}")
    print_text("".join(f"\n  {line}" for line in commands) + "\n")


def _card_json(card: cards.Card) -> dict[str, object]:
    asked = {"resident": card.resident, "wake": card.wake, "tool": card.name}
    given = {"arguments": json.loads(card.arguments), "expires_at": iso(card.until)}
    return {"card": card.id} | asked | given


def _change_json(change: definitions.Change) -> dict[str, object]:
    versions = {"accepted": json.loads(change.accepted), "now": json.loads(change.seen)}
    return {"change": change.id, "tool": offered_as(change.server, change.tool)} | versions
