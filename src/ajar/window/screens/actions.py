"""Actions: what an operator can do, through the functions that the commands call."""

from collections.abc import Mapping

from ajar.council import offers
from ajar.council.oversight import force, quotes
from ajar.house.database import Database
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import one_line
from ajar.mcp import approvals, cards, definitions
from ajar.residents import consults
from ajar.window.visit import Values, Visit

LISTED = 8


async def actions(visit: Visit) -> Values:
    tx = visit.tx
    return {
        "paused_by": await force.paused_by(tx),
        "whom": {key: visit.settings.name_of(key) for key in (COUNCIL, *visit.settings.residents)},
        "cards": await cards.waiting(tx),
        "changes": await definitions.withheld(tx),
        "offers": await tx.rows("SELECT * FROM offers ORDER BY id DESC LIMIT ?", LISTED),
        "consults": await tx.rows(
            "SELECT consults.*, coalesce(answer, text) AS words FROM consults"
            " LEFT JOIN replies USING (letter) ORDER BY id DESC LIMIT ?",
            LISTED,
        ),
        "conditions": [
            line
            for line in await quotes.listed(tx)
            if line.answer == "conditional" and not line.decision
        ],
    }


async def act(home: Home, settings: Settings, db: Database, form: Mapping[str, str]) -> str:
    """Says what was done."""
    if form.get("act") == "approve":
        outcome = await approvals.approve(home, db, form.get("card", ""), form.get("by", ""))
        if outcome.failed:
            raise AjarError(f"{outcome.told} {outcome.text}")
        return f"{outcome.told} Her next wake gets the result."
    async with db.write() as tx:
        return await _at_once(Visit(home, settings, tx, form))


async def _at_once(visit: Visit) -> str:
    tx, text, by = visit.tx, visit.text, visit.text("by")
    match text("act"):
        case "pause":
            await force.pause(tx, force.Signature(by, text("why")))
            return "She stops after the turn or stage in hand. Mail is still stored."
        case "resume":
            await force.resume(tx, by)
            return "The pause is over."
        case "offer":
            return await _offer(visit, one_line(by, force.NAME_CHARACTERS))
        case "consult":
            who, about, evidence = map(text, ("who", "about", "evidence"))
            return await consults.ask(tx, visit.settings, who, about, evidence, by)
        case "publish" | "withhold" as decision:
            await quotes.decide(tx, visit.number("line"), by, publish=decision == "publish")
            return f"Your decision to {decision} the line is on the record."
        case "decline":
            await cards.decline(tx, text("card"), by)
            return "It is declined, and nothing was run."
        case "accept":
            return f"{(await definitions.accept(tx, text('card'), by)).tool} can be used again."
    raise UsageError("The window has no such action.")


async def _offer(visit: Visit, by: str) -> str:
    if not by:
        raise UsageError("Give your name: it goes on the record.")
    match await offers.draft(visit.tx, by, visit.text("quote"), visit.text("question")):
        case offers.Offered(number):
            return f"Offer {number} waits on her offers channel. She may take it or leave it."
        case offers.Withheld(why):
            return f"The offer was withheld, and the record says so: {why}."
