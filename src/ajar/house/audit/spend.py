"""What each paid model has cost today, in UTC days."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ajar.house.clock import iso
from ajar.house.database import Database, Transaction


def day_of(at: float) -> str:
    return iso(at)[:10]


async def today(tx: Transaction, model: str) -> float:
    spent = await tx.value(
        "SELECT dollars FROM spend WHERE day = ? AND model = ?", day_of(tx.now), model
    )
    return float(spent or 0)


async def add(tx: Transaction, at: float, model: str, dollars: float) -> None:
    await tx.run(
        "INSERT INTO spend VALUES (?, ?, ?)"
        " ON CONFLICT DO UPDATE SET dollars = dollars + excluded.dollars",
        day_of(at),
        model,
        dollars,
    )


@asynccontextmanager
async def charged_to(real: Database, scratch: Database, model: str) -> AsyncIterator[None]:
    """A scratch house starts from what the real one has spent, and adds to it however it ends."""
    async with real.read() as tx:
        before = await today(tx, model)
    async with scratch.write() as tx:
        await add(tx, tx.now, model, before)
    try:
        yield
    finally:
        async with scratch.read() as tx:
            spent = await tx.value("SELECT sum(dollars) FROM spend WHERE model = ?", model) - before
        if spent:
            async with real.write() as tx:
                await add(tx, tx.now, model, spent)
