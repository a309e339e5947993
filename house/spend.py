"""What each paid model has cost today, in UTC days."""

from house.clock import iso
from house.database import Transaction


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
