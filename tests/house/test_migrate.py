import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from ajar.council import status
from ajar.council.cycle.deep import deep_cycle
from ajar.council.oversight import force
from ajar.house.audit.calls import Occasion
from ajar.house.audit.verify import verify
from ajar.house.audit.why import why
from ajar.house.database import Database, files, migrate
from ajar.house.errors import AjarError
from simulation.scripted import make_nova, play

FIXTURES = Path(__file__).parents[1] / "fixtures"
LATEST = max(migrate.numbered_scripts())


def ask(file, sql):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql)]


async def opens(home):
    async with Database.open(home.database_file):
        pass


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    def add(sql):
        (tmp_path / "next.sql").write_text(sql)
        scripts = migrate.numbered_scripts() | {LATEST + 1: tmp_path / "next.sql"}
        monkeypatch.setattr(migrate, "numbered_scripts", lambda: scripts)

    return add


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*.zip")), ids=lambda f: f.stem)
async def test_a_house_of_every_format_opens_whole_and_lives_on(home, script, tmp_path, fixture):
    async def nothing():
        pass

    with zipfile.ZipFile(fixture) as archive:
        archive.extractall(home.folder)
        as_made = archive.extract("house.db", tmp_path)
    async with Database.open(home.database_file, hers=True) as db:
        for table in ask(as_made, "SELECT name FROM pragma_table_list WHERE strict"):
            rows = f"SELECT * FROM {table['name']}"
            old, now = [*map(with_a_door, ask(as_made, rows))], ask(home.database_file, rows)
            assert old and all(any(a.items() <= b.items() for b in now) for a in old), table
        async with db.write() as tx:
            await verify(tx)
            for occasion in await tx.rows("SELECT DISTINCT during, number FROM calls"):
                assert "raw output" in str(await why(tx, Occasion(*occasion)))
            assert "Is the kettle on? ☕" in str(await why(tx, Occasion("turn", 2)))
            assert (await status.gather(tx, home.settings())).seed == "What is a kettle?"
            await force.resume(tx, "Olive")
        nova = make_nova(db, home, script)
        assert await play(nova, "OPEN mailbox", "PASS") == 8
        assert await deep_cycle(nova, nothing) == 2
        async with db.read() as tx:
            await verify(tx)


async def test_this_format_has_a_fixture_and_its_migrations_were_not_edited_since(home, tmp_path):
    """Add a migration, never edit one. Then run `python -m tests.fixtures.make_house`."""
    with zipfile.ZipFile(FIXTURES / f"format-{LATEST}.zip") as archive:
        as_made = archive.extract("house.db", tmp_path)
    await opens(home)
    schema = "SELECT name, sql FROM sqlite_schema WHERE name NOT GLOB '*_index_*' ORDER BY name"
    assert ask(as_made, schema) == ask(home.database_file, schema)


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        (f"PRAGMA user_version = {LATEST + 1}", "left untouched. Upgrade ajar"),
        ("CREATE TABLE recipes (name)", "another program's database"),
    ],
)
async def test_a_newer_or_foreign_database_is_refused_untouched(home, statement, told):
    ask(home.database_file, statement)
    before = home.database_file.read_bytes()
    with pytest.raises(AjarError, match=told):
        await opens(home)
    assert home.database_file.read_bytes() == before


async def test_a_migration_backs_up_first(home, next_format):
    await opens(home)
    paths = ask(home.database_file, "SELECT * FROM write_paths")
    next_format("CREATE TABLE attic (box); DELETE FROM write_paths;")
    await opens(home)
    (copy,) = files.older_copies(home.database_file)
    assert ask(copy, "PRAGMA user_version") == [{"user_version": LATEST}]
    assert ask(copy, "SELECT * FROM write_paths") == paths
    assert ask(home.database_file, "SELECT * FROM attic") == []


async def test_a_migration_that_fails_halfway_changes_nothing(home, next_format):
    await opens(home)
    next_format("CREATE TABLE attic (box); INSERT INTO nowhere VALUES (1);")
    with pytest.raises(sqlite3.OperationalError):
        await opens(home)
    assert ask(home.database_file, "PRAGMA user_version") == [{"user_version": LATEST}]
    assert not ask(home.database_file, "SELECT 1 FROM sqlite_schema WHERE name = 'attic'")


async def test_only_the_owner_can_read_a_database_or_its_copies_in_any_folder(home, next_format):
    def open_to_others():
        held = [*home.folder.glob("house.db*"), *files.older_copies(home.database_file)]
        return {path.name: path.stat().st_mode & 0o077 for path in held}

    home.folder.chmod(0o755)
    private = {"house.db": 0, "house.db-wal": 0, "house.db-shm": 0}
    async with Database.open(home.database_file):
        assert open_to_others() == private
    home.database_file.chmod(0o644)
    (home.folder / "house.format-1.db").touch(0o644)
    next_format("CREATE TABLE attic (box);")
    async with Database.open(home.database_file):
        assert open_to_others() == private | {
            "house.format-1.db": 0,
            f"house.format-{LATEST}.db": 0,
        }


def with_a_door(row):
    """In format 8, an address was three of Discord's ids."""
    if not {"channel_id", "message_id", "user_id"} <= row.keys():
        return row
    channel, message, user = map(row.pop, ("channel_id", "message_id", "user_id"))
    target = str(channel) if channel else user and f"@{user}"
    return row | {
        "door": target and "discord",
        "target": target,
        "message": message and str(message),
    }
