"""A restore makes again the erasures that its backup is too old to hold."""

import hashlib
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.privacy import erasure_log, forgetting
from ajar.mailbox.deletion import erase_letter
from ajar.upkeep.backup import back_up, restore
from ajar.upkeep.forgetting import carry_out
from simulation.gossip import MARKER
from simulation.scripted import make_nova, play, write
from simulation.stories import forget, found_in

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-8.zip"
ADA, BOB = ["zqada", "zqhers"], ["zqbob", "zqdeleted", "zqkept"]


@pytest.fixture
async def old(home, script, tmp_path):
    """A backup that holds Ada and Bob."""
    script.says(lambda prompt: " ".join(MARKER.findall(prompt)) or "Nothing.")
    (home.folder / "culture.md").write_text("- Zqada likes tea — Sage\n")
    async with Database.open(home.database_file, hers=True) as db:
        await write(db, "Zqada", "zqhers")
        await write(db, "Zqbob", "zqdeleted")
        await play(make_nova(db, home, script), "OPEN mailbox", "PASS")
        await write(db, "Zqbob", "zqkept")
        await back_up(home, db, tmp_path / "old.zip")
    return tmp_path / "old.zip"


async def forget_ada(home):
    async with Database.open(home.database_file) as db:
        await forget(home, db, "terminal:Zqada")


async def delete_bobs_letter(home):
    async with Database.open(home.database_file) as db:
        async with db.write() as tx:
            await erase_letter(tx, 2)
        await carry_out(home, db, running=False)


@pytest.mark.parametrize(
    "mishap", [Path.touch, Path.unlink, lambda file: file.write_bytes(b"?" * 8192)]
)
async def test_whatever_became_of_the_database_nothing_erased_comes_back(old, home, mishap):
    await forget_ada(home)
    await delete_bobs_letter(home)
    mishap(home.database_file)
    done = await restore(home, old, replace=True)
    assert (done.people, done.letters) == (1, 1)
    assert found_in(home, *ADA, *BOB) == ["zqbob", "zqkept"]


async def test_the_log_is_its_owners_and_matches_no_plain_digest_of_an_id(old, home):
    await forget_ada(home)
    log = home.folder / erasure_log.FILE
    assert hashlib.sha256(b"terminal:Zqada").hexdigest() not in log.read_text()
    assert log.stat().st_mode & 0o077 == 0


async def test_a_request_that_still_waits_counts(old, home):
    async with Database.open(home.database_file) as db, db.write() as tx:
        await forgetting.ask(tx, "terminal:Zqada")
    assert (await restore(home, old, replace=True)).people == 1
    assert found_in(home, *ADA, *BOB) == BOB


async def test_someone_who_came_back_is_erased_only_from_older_backups(old, home, tmp_path):
    await forget_ada(home)
    async with Database.open(home.database_file) as db:
        await write(db, "Zqada", "zqagain")
        await back_up(home, db, tmp_path / "new.zip")
    for file, left in ((old, []), (tmp_path / "new.zip", ["zqagain"]), (old, [])):
        shutil.rmtree((await restore(home, file, replace=True)).aside)
        assert found_in(home, "zqhers", "zqagain") == left


async def test_a_new_machine_knows_what_a_backup_has_brought_and_says_so(old, home, tmp_path, ajar):
    await forget_ada(home)
    async with Database.open(home.database_file) as db:
        await back_up(home, db, tmp_path / "new.zip")
    other = Home.find(tmp_path / "other")
    await restore(other, tmp_path / "new.zip", replace=False)
    told = ajar("--home", other.folder, "restore", old, "--replace").stdout
    assert "1 member and 0 deleted letters" in told and "cannot know" in told
    assert not found_in(other, *ADA)


@pytest.mark.parametrize("damaged", [False, True])
async def test_erasures_reach_a_house_that_was_set_aside(old, home, damaged):
    aside = Home((await restore(home, old, replace=True)).aside)
    if damaged:
        aside.database_file.write_bytes(aside.database_file.read_bytes()[:-8192])
    await delete_bobs_letter(home)
    await forget_ada(home)
    assert not found_in(home, *ADA, "zqdeleted")
    assert found_in(aside, "zqkept") == ([] if damaged else ["zqkept"])


@pytest.mark.parametrize(
    "trace",
    [
        "UPDATE letters SET sender_id = 'forgotten' WHERE sender = 'Bob'",
        "UPDATE texts SET text = NULL"
        " WHERE id IN (SELECT text FROM blocks WHERE source GLOB 'room message *')",
        "INSERT INTO forgettings (at, sender_id) VALUES (0, 'discord:2')",
    ],
)
async def test_an_erasure_in_format_8_counts_by_the_trace_that_it_left(home, trace):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extract("house.db", home.folder)
    with closing(sqlite3.connect(home.database_file, isolation_level=None)) as connection:
        connection.execute(trace)
    done = await restore(home, RELEASED, replace=True)
    async with Database.open(home.database_file) as db, db.read() as tx:
        left = {row["sender_id"] for row in await tx.rows("SELECT sender_id FROM members")}
    gone = "terminal:Bob" if "letters" in trace else "discord:2"
    assert done.people == 1 and left == {"terminal:Ada", "terminal:Bob", "discord:2"} - {gone}
