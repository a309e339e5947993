"""Every row of the database as JSON Lines, for programs that are not ajar."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.prompts import layouts


async def lines(tx: Transaction) -> AsyncIterator[str]:
    """The first line names the format. Search indexes are left out."""
    yield json.dumps({"table": "format", "row": {"version": await tx.value("PRAGMA user_version")}})
    for table in await tables(tx):
        async for rows in tx.batches(f'SELECT * FROM "{table}"', size=100):  # of pictures, at worst
            for row in rows:
                shown = dict(row)
                if table == "calls":
                    with suppress(ValueError):  # a damaged one is shown as it is
                        shown["prompt"] = record.canonical(layouts.unpack(row["prompt"]))
                yield json.dumps({"table": table, "row": shown}, default=bytes.hex)


async def tables(tx: Transaction) -> list[str]:
    """Those that are packed are given by their views. What is derived from others is left out."""
    rows = await tx.rows(
        "SELECT name FROM pragma_table_list WHERE type IN ('table', 'view')"
        " AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'packed_*'"
        " AND name NOT GLOB '*_search' AND name NOT IN ('writings', 'letter_texts') ORDER BY name"
    )
    return [row["name"] for row in rows]
