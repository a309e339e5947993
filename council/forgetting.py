"""What the council's tables hold about one person: shown to them, or erased."""

from functools import partial

from house import erasure
from house.database import Transaction
from house.erasure import Clean
from house.forgetting import Person
from house.paths import WritePath
from house.texts import ERASED


async def held(tx: Transaction, sender_id: str) -> list[str]:
    """Their answers on the wire, each with their name before it."""
    rows = await tx.rows("SELECT text FROM returns WHERE sender_id = ? ORDER BY id", sender_id)
    return [row["text"] for row in rows]


async def senders(tx: Transaction) -> set[tuple[str, str]]:
    rows = await tx.rows("SELECT sender_id, text FROM returns WHERE sender_id IS NOT NULL")
    return {(id_, text.partition(": ")[0]) for id_, text in rows}


async def is_busy(tx: Transaction) -> bool:
    return bool(
        await tx.row(
            "SELECT 1 FROM turns WHERE outcome IS NULL"
            " UNION ALL SELECT 1 FROM cycles WHERE outcome IS NULL"
        )
    )


async def take(tx: Transaction, sender_id: str, known_as: frozenset[str]) -> Person:
    """A return keeps its row, or her transmission would seem never to have been answered."""
    answers = await held(tx, sender_id)
    names = known_as | {answer.partition(": ")[0] for answer in answers}
    await tx.run(
        "UPDATE returns SET sender_id = NULL, text = ? WHERE sender_id = ?", ERASED, sender_id
    )
    # By name too: she may have scanned one that was then edited or deleted.
    labels = tuple(f"{name}: " for name in names)
    shown = await tx.rows(
        "SELECT id, text FROM texts WHERE path = ? AND text IS NOT NULL"
        " AND author GLOB 'a member*'",
        WritePath.OPENED.label,
    )
    return Person(
        names,
        shown=frozenset(
            id_
            for id_, text in shown
            if text.startswith(labels) or any(text in answer for answer in answers)
        ),
    )


async def scrub(tx: Transaction, clean: Clean) -> None:
    await erasure.scrub(tx, clean, "returns", "text")
    await erasure.scrub(tx, clean, "offers", "quote", "question")
    await erasure.scrub(tx, clean, "quotes", "line", "words")
    await erasure.scrub(tx, partial(erasure.in_json, clean), "turns", "scene")
    for (figure,) in await tx.rows("SELECT figure FROM figures"):
        if clean(figure) != figure:
            await tx.run("DELETE FROM figures WHERE figure = ?", figure)
