import asyncio
import sqlite3
from contextlib import closing

import pytest

from ajar.house import database
from ajar.house.audit import spend
from ajar.house.database import Database, files
from ajar.house.errors import Damaged, StorageError


async def pay(db, dollars=1):
    async with db.write() as tx:
        await spend.add(tx, tx.now, "m", dollars)


async def paid(db):
    async with db.read() as tx:
        return await spend.today(tx, "m")


async def test_tasks_and_connections_never_interleave_in_a_transaction(home, db, clock):
    async def add_one(db):
        async with db.write() as tx:
            so_far = await spend.today(tx, "m")
            await tx.run("DELETE FROM spend")
            await spend.add(tx, tx.now, "m", so_far + 1)

    async with Database.open(home.database_file, clock) as other:
        await asyncio.gather(*map(add_one, [db, other] * 10))
    assert await paid(db) == 20


async def test_a_transaction_cancelled_at_any_point_is_all_or_nothing(db):
    async def pay_twice():
        async with db.write() as tx:
            await spend.add(tx, tx.now, "m", 1)
            await spend.add(tx, tx.now, "m", 1)

    for pause in range(40):
        task = asyncio.create_task(pay_twice())
        await asyncio.sleep(pause / 40_000)
        task.cancel()
        await asyncio.wait([task])
        assert await paid(db) % 2 == 0


async def test_a_long_read_leaves_the_loop_free_and_its_transaction_whole(db):
    counting = (
        "SELECT (WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 300000)"
        " SELECT max(i) FROM n)"
    )
    async with db.write() as tx:
        await spend.add(tx, tx.now, "m", 1)
        meanwhile = asyncio.create_task(asyncio.sleep(0))
        assert await tx.value(counting) == 300_000 and meanwhile.done()
    assert await paid(db) == 1


async def test_a_write_waits_for_the_disk_unless_it_says_otherwise(db):
    for how, level in (({}, 2), ({"synced": False}, 1), ({}, 2)):
        async with db.write(**how) as tx:
            assert await tx.value("PRAGMA synchronous") == level


async def test_a_rehearsal_is_seen_by_nobody_and_undone(home, db, clock):
    async with Database.open(home.database_file, clock) as other, db.rehearsal() as rehearsal:
        await pay(rehearsal)
        assert (await paid(rehearsal), await paid(other)) == (1, 0)
    assert await paid(db) == 0


async def test_a_full_disk_is_named_and_loses_nothing(db):
    await pay(db)
    async with db.read() as tx:
        await tx.run(f"PRAGMA max_page_count = {await tx.value('PRAGMA page_count')}")
    with pytest.raises(StorageError, match=r"The disk is full\. Free some space"):
        async with db.write() as tx:
            await spend.add(tx, tx.now, "m", 1)
            await spend.add(tx, tx.now, "long" * 10_000, 1)
    await pay(db)
    assert await paid(db) == 2


async def test_a_locked_database_is_named_and_can_still_be_read(home, clock, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    async with Database.open(home.database_file, clock) as db:
        await pay(db)
        with closing(sqlite3.connect(home.database_file)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StorageError, match="holds the database locked"):
                await pay(db)
            async with Database.open(home.database_file, clock) as command:
                assert await paid(command) == 1
        await pay(db)


async def test_a_sweep_that_a_reader_holds_up_says_so(home, clock, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    log = home.database_file.with_name("house.db-wal")
    async with Database.open(home.database_file, clock) as db:
        async with Database.open(home.database_file, clock) as other, other.read() as tx:
            await spend.today(tx, "m")
            with pytest.raises(StorageError, match="holds its log open"):
                await db.sweep()
        await db.sweep()
        assert log.stat().st_size == 0


@pytest.mark.parametrize("kept", [8192, 0])
async def test_a_damaged_file_is_named_with_its_cure(home, kept):
    async with Database.open(home.database_file):
        pass
    whole = home.database_file.read_bytes()
    home.database_file.write_bytes(whole[:kept] + b"?" * 4096)
    with pytest.raises(Damaged, match=r"it is damaged.*ajar restore"):
        async with Database.open(home.database_file):
            pass


def as_released(home):
    files.witness(home.database_file).rename(home.folder / "migrate.lock")


@pytest.mark.parametrize("age", [lambda _: None, as_released])
@pytest.mark.parametrize("kept", [None, 0, 1, 100, 8192, -8192, -1])
async def test_a_database_that_is_gone_or_cut_short_never_starts_anew(home, kept, age):
    file = home.database_file
    async with Database.open(file) as db:
        await pay(db)
    age(home)
    left = None if kept is None else file.read_bytes()[:kept]
    file.unlink() if left is None else file.write_bytes(left)
    for _ in range(2):
        with pytest.raises(Damaged, match="ajar restore FILE --replace"):
            async with Database.open(file):
                pass
    assert (file.read_bytes() if file.exists() else None) == left


async def test_a_text_that_is_no_longer_utf8_is_damage_and_is_not_quoted(db):
    with pytest.raises(Damaged, match="not UTF-8") as raised:
        async with db.read() as tx:
            await tx.value("SELECT CAST(x'736563726574ff' AS TEXT)")
    assert "secret" not in str(raised.value)
