"""Every row of the database as JSON Lines, for programs that are not ajar."""

import json
from collections.abc import AsyncIterator

from house.database import Transaction


async def lines(tx: Transaction) -> AsyncIterator[str]:
    """The first line names the format. Search indexes are left out."""
    yield json.dumps({"table": "format", "row": {"version": await tx.value("PRAGMA user_version")}})
    for table in await tables(tx):
        async for rows in tx.batches(f'SELECT * FROM "{table}"'):
            for row in rows:
                yield json.dumps({"table": table, "row": dict(row)}, default=bytes.hex)


async def tables(tx: Transaction) -> list[str]:
    rows = await tx.rows(
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        " ORDER BY name"
    )
    return [row["name"] for row in rows]
