import asyncio
import json
import sqlite3

import pytest

from ajar.house.audit import record
from ajar.house.audit.record import Kind
from ajar.house.audit.verify import verify
from ajar.house.database import Database
from ajar.house.errors import UsageError
from simulation.scripted import play, write
from tests.house.command import ajar


async def add(db, kind=Kind.FLAG, facts=None, **more):
    async with db.write() as tx:
        return await record.append(tx, kind, record.HOUSE, facts or {}, **more)


async def test_each_hash_covers_its_entry_and_the_hash_before(db):
    await add(db, facts={"n": 1}, turn=7)
    await add(db, facts={"n": 2})
    async with db.read() as tx:
        second, first = await record.entries(tx)
        assert await record.head(tx) == (2, second.hash)
    at = "2026-01-01T12:00:00Z"
    assert first.hash == record.digest("0" * 64, 1, at, "flag", "house", 7, '{"n":1}', None)
    assert second.hash == record.digest(first.hash, 2, at, "flag", "house", None, '{"n":2}', None)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE packed_record SET actor = 'nobody'",
        "DELETE FROM packed_record",
        "INSERT OR REPLACE INTO packed_record SELECT * FROM packed_record",
        "UPDATE packed_facts SET pattern = '[]'",
        "DELETE FROM packed_facts",
    ],
)
async def test_the_database_refuses_all_but_appending(db, sql):
    await add(db)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        async with db.write() as tx:
            await tx.run(sql)


async def test_the_chain_knows_a_body_only_by_a_digest_that_cannot_confirm_a_guess(db):
    for _ in range(2):
        await add(db, body={"words": "a private thing"})
    async with db.read() as tx:
        rows = await tx.rows("SELECT * FROM record")
        assert [e.body for e in await record.entries(tx)] == [{"words": "a private thing"}] * 2
    assert "private" not in str([tuple(row) for row in rows])
    assert rows[0]["body_digest"] != rows[1]["body_digest"]


async def test_an_entry_that_is_rolled_back_leaves_no_gap(db):
    await add(db)
    with pytest.raises(ZeroDivisionError):
        async with db.write() as tx:
            await record.append(tx, Kind.FLAG, record.HOUSE, {})
            raise ZeroDivisionError
    assert await add(db) == 2
    async with db.read() as tx:
        assert (await verify(tx)).entries == 2


async def test_writers_on_two_connections_make_one_chain(db, home):
    async with Database.open(home.database_file) as other:
        numbers = await asyncio.gather(*(add(each) for each in (db, other) * 15))
    assert sorted(numbers) == list(range(1, 31))
    async with db.read() as tx:
        assert (await verify(tx)).entries == 30


async def test_a_body_or_a_fact_cannot_pose_as_the_entrys_own_fields(db):
    await add(db, facts={"kind": "turn", "n": 1}, body={"actor": "Nova", "hash": "0", "n": 2})
    async with db.read() as tx:
        (entry,) = await record.entries(tx)
    flat = entry.flat()
    assert (flat["kind"], flat["actor"], flat["hash"], flat["n"]) == (
        "flag",
        "house",
        entry.hash,
        1,
    )


async def test_entries_are_filtered_and_paged_newest_first(db):
    for turn in range(1, 7):
        await add(db, Kind.FLAG if turn % 2 else Kind.WIRE, turn=turn)

    async def found(**filters):
        async with db.read() as tx:
            return [entry.seq for entry in await record.entries(tx, **filters)]

    assert await found(limit=2) == [6, 5]
    assert await found(kind=Kind.FLAG) == [5, 3, 1]
    assert await found(kind=Kind.FLAG, before=5, limit=1) == [3]
    assert await found(turn=4) == [4]


@pytest.mark.parametrize(
    ("kind", "limit", "said"),
    [("turn' OR 1 --", 5, "They are: .*, turn, "), (None, -1, "cannot be negative")],
)
async def test_a_wrong_kind_or_limit_is_named(db, kind, limit, said):
    async with db.read() as tx:
        with pytest.raises(UsageError, match=said):
            await record.newest(tx, kind, limit)


async def test_the_audit_lists_a_silence_with_its_verdict_and_no_letter(nova):
    await write(nova.db, "Ada", "Is the kettle on?")
    await play(nova, "PASS")
    done = await ajar("audit", "--json", "--limit", 10**30)
    entries = json.loads(done.stdout)
    assert [(e["seq"], e["kind"]) for e in entries] == [
        (3, "second_look"),
        (2, "turn"),
        (1, "letter"),
    ]
    assert entries[0]["verdict"] == "no"
    assert "kettle" not in done.stdout
    assert "Ada" not in done.stdout
