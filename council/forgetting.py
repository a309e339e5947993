"""What the council's tables hold about one person: shown to them, or erased."""

from ajar.council import wire
from ajar.house.database import Transaction
from ajar.house.privacy.erasers import Eraser, Person, Scrub
from ajar.house.prompts.text_store import ERASED


async def is_busy(tx: Transaction) -> bool:
    return bool(
        await tx.row(
            "SELECT 1 FROM turns WHERE outcome IS NULL"
            " UNION ALL SELECT 1 FROM cycles WHERE outcome IS NULL"
        )
    )


async def take(tx: Transaction, sender_id: str) -> Person:
    """A return keeps its row, or her transmission would seem never to have been answered."""
    await tx.run(
        "UPDATE returns SET sender_id = NULL, text = ? WHERE sender_id = ?", ERASED, sender_id
    )
    rows = await tx.rows("DELETE FROM wire_repliers WHERE sender_id = ? RETURNING reply", sender_id)
    return Person(sources=frozenset(wire.source_of(reply) for (reply,) in rows))


ERASER = Eraser(
    held={"wire": "SELECT text FROM returns WHERE sender_id = ? ORDER BY id"},
    take=take,
    taken="returns.sender_id wire_repliers.sender_id,sender",
    scrubs=[
        Scrub("returns", "text", near="transmission {answered_transmissions}"),
        Scrub("offers", "quote"),
        Scrub("offers", "question"),
        Scrub("quotes", "line"),
        Scrub("quotes", "words"),
        Scrub("turns", "scene", form="json"),
        Scrub("figures", "figure", form="key"),
    ],
    kept={
        "The house's own labels": "breakages.subject cursors.channel cycles.outcome dial.move"
        " mutes.channel opened.channel,source returns.source seeds.source transmissions.target"
        " turns.outcome,remark",
        "Digests of items' keys": "cursors.cursor",
        "A message's id, so that it is not fetched again": "returns.key",
        "An operator's or a resident's name": "offers.author pause.by quotes.decided_by",
    },
)
