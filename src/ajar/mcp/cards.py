"""A resident's calls that need an operator's approval, from her asking to their end."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ajar.engines.tools import compact
from ajar.house.audit import alarms, record
from ajar.house.clock import spoken
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.settings import Settings
from ajar.house.settings.mcp import McpSettings, offered_as
from ajar.mcp import definitions
from ajar.mcp.operators import ID_CHARACTERS, WHERE, signed, visible
from ajar.residents import late_results
from ajar.residents.tools.tool import Use

MOST_WAITING = 5

Ending = Literal["answered", "failed", "declined", "expired", "changed", "interrupted", "restored"]

ENDINGS: Mapping[str, str] = {
    "answered": "An operator approved it, and it has run.",
    "failed": "An operator approved it, and it failed.",
    "declined": "An operator declined it, so it was not run.",
    "expired": "Its time ran out, so it was not run.",
    "changed": "The tool or its settings changed meanwhile, so it was not run.",
    "interrupted": "An operator approved it, but it was interrupted. It may or may not have run.",
    "restored": "The house was restored from a backup since. It may or may not have run.",
}
_SELECT = (
    "SELECT cards.id, resident, wake, step, server, tool, arguments, until, state"
    " FROM mcp_cards AS cards CROSS JOIN wakes ON wakes.id = wake"
)
_BOUND = {"command", "folder", "env", "url", "key_env", "arguments"}


@dataclass(frozen=True)
class Card:
    id: str
    resident: str
    wake: int
    step: int
    server: str
    tool: str
    arguments: str
    """JSON, with the operator's fixed arguments among hers."""
    until: float
    state: str

    @property
    def name(self) -> str:
        return offered_as(self.server, self.tool)

    def rows(self, settings: Settings) -> list[tuple[str, str]]:
        return [
            ("Who asks", f"{settings.name_of(self.resident)}, in wake {self.wake}"),
            ("Tool", f"{self.tool}, of the MCP server {self.server}"),
            ("Arguments", visible(json.loads(self.arguments), indent=1)),
            ("An approval allows", "This one call, once"),
            ("Until", spoken(self.until)),
        ]

    async def holds(self, tx: Transaction, section: McpSettings | None) -> bool:
        """Whether its arguments, the tool and the server are still those that she asked with."""
        if not (section and self.tool in section.ask and self.resident in section.residents):
            return False
        return self.id == await _seal(tx, self, section)


async def ask(tx: Transaction, use: Use, server: str, tool: str, given: dict[str, Any]) -> None:
    her, section, written = use.her, use.her.settings.mcp[server], compact(given)
    hers = [card for card in await waiting(tx) if card.resident == her.key]
    if (server, tool, written) in [(card.server, card.tool, card.arguments) for card in hers]:
        raise AjarError("That very call waits for an operator already.")
    if len(hers) >= MOST_WAITING:
        raise AjarError(f"{MOST_WAITING} of your calls wait for an operator, which is the limit.")
    fields = (use.wake.id, use.step, server, tool, written, tx.now + section.ask_seconds, "waiting")
    card = Card("", her.key, *fields)
    card = replace(card, id=await _seal(tx, card, section))
    await tx.run("INSERT INTO mcp_cards VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", card.id, *fields)
    await _note(tx, card, her.name, "asked", arguments=written)
    # Operators are told once, and nothing is left sounding. Her arguments stay on the card.
    told = f"{her.name} asks to run {card.name}. {WHERE} shows the card"
    await alarms.sound(tx, f"card:{card.id}", f"{told} until {spoken(card.until)}.")
    await alarms.clear(tx, f"card:{card.id}")


async def unended(tx: Transaction) -> list[Card]:
    return [Card(*row) for row in await tx.rows(f"{_SELECT} WHERE outcome IS NULL ORDER BY until")]


async def waiting(tx: Transaction) -> list[Card]:
    """Those that can be approved now."""
    return [card for card in await unended(tx) if card.state == "waiting" and tx.now < card.until]


async def find(tx: Transaction, card_id: str) -> Card:
    if row := await tx.row(f"{_SELECT} WHERE cards.id = ?", card_id.strip()):
        return Card(*row)
    raise AjarError("There is no such card in this house.")


async def unspent(tx: Transaction, card_id: str) -> Card:
    card = await find(tx, card_id)
    if card.state == "waiting" and tx.now < card.until:
        return card
    why = ENDINGS.get("expired" if card.state == "waiting" else card.state, "It is under way.")
    raise AjarError(f"That card is spent. {why}")


async def decline(tx: Transaction, card_id: str, by: str) -> None:
    await end(tx, await unspent(tx, card_id), "declined", by=signed(by))


async def advance(
    tx: Transaction, card: Card, state: Literal["approved", "running"], seconds: float, by: str = ""
) -> None:
    sql = "UPDATE mcp_cards SET state = ?, until = ? WHERE id = ?"
    await tx.run(sql, state, tx.now + seconds, card.id)
    if state == "approved":
        await _note(tx, card, "operator", state, by=signed(by))


async def end(tx: Transaction, card: Card, how: Ending, result: str = "", by: str = "") -> None:
    """Her next wake is told. A card ends once."""
    if (await find(tx, card.id)).state in ENDINGS:
        return
    told = f"You asked to run {card.name}. {ENDINGS[how]}"
    left = await late_results.leave(tx, card.wake, card.name, told, result)
    await tx.run("UPDATE mcp_cards SET state = ?, outcome = ? WHERE id = ?", how, left, card.id)
    await _note(tx, card, "operator" if by else record.HOUSE, how, result=result, by=by)


async def expire(tx: Transaction) -> None:
    for card in await unended(tx):
        if card.until <= tx.now:
            await end(tx, card, "interrupted" if card.state == "running" else "expired")


async def end_all_after_a_restore(tx: Transaction) -> None:
    """A card that waits in a backup may have been spent since."""
    for card in await unended(tx):
        await end(tx, card, "restored")


async def _seal(tx: Transaction, card: Card, section: McpSettings) -> str:
    definition = (await definitions.accepted(tx, card.server)).get(card.tool)
    call = card.wake, card.step, card.server, card.tool, card.arguments
    return record.digest(*call, definition, section.model_dump(include=_BOUND))[:ID_CHARACTERS]


async def _note(tx: Transaction, card: Card, actor: str, event: str, **body: str) -> None:
    facts = {"event": event, "tool": card.name, "wake": card.wake, "card": card.id}
    await record.append(
        tx, record.Kind.TOOL, actor, facts, body={k: v for k, v in body.items() if v}
    )
