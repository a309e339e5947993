"""What the council's tables hold about one person: shown to them, or erased."""

from functools import partial

from ajar.council import wire
from ajar.house.database import Transaction
from ajar.house.privacy import erasure
from ajar.house.privacy.erasure import Clean
from ajar.house.privacy.forgetting import Heard, Person
from ajar.house.prompts import text_store
from ajar.house.prompts.text_store import ERASED


async def held(tx: Transaction, sender_id: str) -> list[str]:
    """Their answers on the wire, each with their name before it."""
    rows = await tx.rows("SELECT text FROM returns WHERE sender_id = ? ORDER BY id", sender_id)
    return [row["text"] for row in rows]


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
    theirs = await tx.rows(
        "DELETE FROM wire_repliers WHERE sender_id = ? RETURNING reply, sender", sender_id
    )
    others = await tx.rows("SELECT reply FROM wire_repliers")
    shown, others_shown = [
        frozenset(await text_store.shown_from(tx, (wire.source_of(row["reply"]) for row in rows)))
        for rows in (theirs, others)
    ]
    names = frozenset(row["sender"] for row in theirs)
    return Person(names, shown=shown, others_shown=others_shown)


async def scrub(tx: Transaction, clean: Clean, clean_near: Clean, heard: Heard) -> None:
    answers = f"transmission {erasure.among(heard.transmissions)}"
    await erasure.scrub(tx, clean_near, "returns", "text", where=answers)
    await erasure.scrub(tx, clean, "returns", "text")
    await erasure.scrub(tx, clean, "offers", "quote", "question")
    await erasure.scrub(tx, clean, "quotes", "line", "words")
    await erasure.scrub(tx, partial(erasure.in_json, clean), "turns", "scene")
    for (figure,) in await tx.rows("SELECT figure FROM figures"):
        if clean(figure) != figure:
            await tx.run("DELETE FROM figures WHERE figure = ?", figure)
