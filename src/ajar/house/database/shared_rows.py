"""Stores once the values that many rows have in common, so that each holds only a number."""

from ajar.house.database import Transaction


async def id_of(tx: Transaction, table: str, **columns: object) -> int:
    """The row with these values, added if there is none. None of them is NULL."""
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    return int(
        await tx.value(f"SELECT id FROM {table} WHERE ({names}) = ({marks})", *columns.values())
        or await tx.value(
            f"INSERT INTO {table} ({names}) VALUES ({marks}) RETURNING id", *columns.values()
        )
    )
