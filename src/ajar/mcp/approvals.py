"""Runs an approved card. It is spent before the call, so nothing can run it a second time."""

import json
from contextlib import suppress
from dataclasses import dataclass

from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings.mcp import McpSettings
from ajar.mcp import cards
from ajar.mcp.cards import Card, Ending
from ajar.mcp.server import Changed, Server, Unanswered, opened
from ajar.residents.tools.tool import ToolFailed

SPARE_SECONDS = 30
POLL_SECONDS = 0.2
WATCH_SECONDS = 1


@dataclass(frozen=True)
class Outcome:
    state: Ending
    text: str
    """What the tool said, or why it failed."""

    @property
    def failed(self) -> bool:
        return self.state != "answered"

    @property
    def told(self) -> str:
        return cards.ENDINGS[self.state].replace("An operator", "You")


async def approve(home: Home, db: Database, card_id: str, by: str) -> Outcome:
    """From any process. A running house makes the call, on the server that she was using."""
    sections = home.settings().mcp
    async with db.write() as tx:
        card = await cards.unspent(tx, card_id)
        if await card.holds(tx, sections.get(card.server)):
            await cards.advance(tx, card, "approved", _longest(sections[card.server]), by)
        else:
            await cards.end(tx, card, "changed")
    if card.server in sections and not _is_running(home):
        async with opened(home, {card.server: sections[card.server]}, db) as servers:
            await _run(db, servers[card.server], card.id)
    while True:
        async with db.write(synced=False) as tx:
            await cards.expire(tx)
            if ended := await tx.row(
                "SELECT state, text FROM mcp_cards JOIN late_results AS late ON late.id = outcome"
                " WHERE mcp_cards.id = ?",
                card.id,
            ):
                return Outcome(*ended)
        await db.clock.wait(POLL_SECONDS)


async def attend(db: Database, server: Server) -> float:
    """A running house's task for one server: runs what was approved, and ends what has lapsed."""
    async with db.read() as tx:
        unended = await cards.unended(tx)
    if any(card.until <= tx.now for card in unended):
        async with db.write() as tx:
            await cards.expire(tx)
    for card in unended:
        if card.state == "approved" and card.server == server.name:
            await _run(db, server, card.id)
    return WATCH_SECONDS


def _longest(section: McpSettings) -> float:
    """That a call can take, with the look at the tool before it. An approval waits out one."""
    return 2 * section.timeout_seconds + SPARE_SECONDS


def _is_running(home: Home) -> bool:
    with suppress(AjarError), home.occupied():
        return False
    return True


async def _run(db: Database, server: Server, card_id: str) -> None:
    async with db.write() as tx:
        await cards.expire(tx)
        card = await cards.find(tx, card_id)
        if card.state != "approved":
            return
        if not await card.holds(tx, server.section):
            await cards.end(tx, card, "changed")
            return
        await cards.advance(tx, card, "running", _longest(server.section))
    ending: tuple[Ending, str] = "interrupted", ""
    try:
        ending = await _call(server, card)
    finally:
        async with db.write() as tx:
            await cards.end(tx, card, *ending)


async def _call(server: Server, card: Card) -> tuple[Ending, str]:
    try:
        return "answered", await server.call(card.tool, json.loads(card.arguments))
    except Changed:
        return "changed", ""
    except Unanswered as error:
        return "interrupted", str(error)
    except ToolFailed as error:
        return "failed", error.said
    except AjarError as error:
        return "failed", str(error)
