"""No text column is forgotten by `forget`."""

import re

from ajar.features import ERASERS


def declared():
    listed = " ".join(text for eraser in ERASERS for text in (eraser.taken, *eraser.kept.values()))
    return {(s.table, s.column) for eraser in ERASERS for s in eraser.scrubs} | {
        (table, column)
        for table, columns in (one.split(".") for one in listed.split())
        for column in columns.split(",")
    }


async def text_columns(db):
    """But for those that can hold only one of a few listed words."""
    async with db.read() as tx:
        rows = await tx.rows(
            "SELECT tables.name, columns.name, sql FROM pragma_table_list AS tables"
            " JOIN sqlite_schema USING (name), pragma_table_info(tables.name) AS columns"
            " WHERE tables.type = 'table' AND tables.name NOT GLOB 'sqlite_*'"
            " AND columns.type NOT IN ('INTEGER', 'REAL', 'BLOB')"
        )
    return {(t, c) for t, c, sql in rows if not re.search(rf"CHECK \(\s*{c} IN \(", sql)}


async def test_each_text_column_has_an_eraser_or_a_stated_reason(db):
    """Name a new one in the `Eraser` of its feature."""
    assert await text_columns(db) == declared()


async def test_a_new_column_would_be_noticed(db):
    async with db.write() as tx:
        await tx.run("CREATE TABLE attic (box)")
        await tx.run("ALTER TABLE letters ADD COLUMN postscript TEXT")
    assert await text_columns(db) - declared() == {("attic", "box"), ("letters", "postscript")}
