import asyncio
import json
import shutil
import signal
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest

from ajar.house.audit import record
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.upkeep.backup import back_up, restore
from ajar.upkeep.forgetting import carry_out
from simulation import stories
from simulation.loopback_discord.guild import until
from simulation.scripted import play, write

AJAR = (sys.executable, "-m", "ajar")
KEPT = {
    "library/poems/one.txt": "A poem.",
    "hum.wav": "a recording",
    "ajar.toml": "[rhythm]\nsteering_seconds = 30\n",
    "culture.md": "- A line — Olive\n",
    "adapters/0123.gguf": "weights",
    "templates/council/nova.txt": "You are {{ name }}.",
}


@pytest.fixture
async def made(home, db, nova, tmp_path):
    """A backup of a house that is open, with its newest rows still in the log."""
    for name, text in (KEPT | {".env": "KEY=hush", "templates/.env": "KEY=hush"}).items():
        (home.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (home.folder / name).write_text(text)
    await write(db, "Ada", "Is anyone there?")
    await play(nova, "OPEN mailbox", "PASS")
    await back_up(home, db, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def other(tmp_path):
    return Home.find(tmp_path / "other")


def files_of(home):
    return {path.name for path in home.folder.iterdir() if path.suffix != ".lock"}


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


async def test_a_restored_house_is_the_same_house_but_for_its_secrets(made, other, ajar):
    assert "no secrets" in ajar("--home", other.folder, "restore", made).stdout
    assert {name: (other.folder / name).read_text() for name in KEPT} == KEPT
    exported = ajar("export").stdout
    assert ajar("--home", other.folder, "export").stdout == exported
    rows = [json.loads(line) for line in exported.splitlines()]
    assert {"table": "letter_bodies", "row": {"letter": 1, "body": "Is anyone there?"}} in rows
    tables = {row["table"] for row in rows}
    assert {"record", "calls", "blocks"} <= tables and not any("packed" in t for t in tables)
    call = next(row["row"] for row in rows if row["table"] == "calls")
    assert json.loads(call["prompt"])[0][0] == "user"
    with zipfile.ZipFile(made) as archive:
        assert not any(b"hush" in archive.read(name) for name in archive.namelist())
    assert made.stat().st_mode & 0o077 == 0


async def test_a_backup_taken_while_she_works_verifies(home, db, nova, other, tmp_path):
    turns = asyncio.create_task(play(nova, *["PASS"] * 10))
    while not turns.done():
        await back_up(home, db, tmp_path / "live.zip")
        await restore(other, tmp_path / "live.zip", replace=True)
    await turns


async def test_restore_never_overwrites_a_house_unasked_and_deletes_nothing(made, other):
    async with Database.open(other.database_file) as db:
        await write(db, "Bob", "Keep me.")
    before = other.database_file.read_bytes()
    with pytest.raises(AjarError, match="--replace"):
        await restore(other, made, replace=False)
    assert other.database_file.read_bytes() == before
    with other.occupied(), pytest.raises(AjarError, match="already running"):
        await restore(other, made, replace=True)
    aside = (await restore(other, made, replace=True)).aside
    assert (aside / "house.db").read_bytes() == before


async def test_a_folder_that_was_only_set_up_takes_a_restore_and_keeps_its_token(made, other):
    other.secrets_file.write_text("DISCORD_TOKEN=mine")
    other.settings_file.write_text("# mine")
    async with Database.open(other.database_file):
        pass
    aside = (await restore(other, made, replace=False)).aside
    assert other.secret("DISCORD_TOKEN") == "mine" and (aside / "ajar.toml").read_text() == "# mine"


async def test_a_backup_cut_short_or_damaged_anywhere_changes_nothing(made, other):
    whole = made.read_bytes()
    middle = len(whole) // 2
    cuts = [whole[:end] for end in (0, 3, 100, middle, len(whole) - 30, len(whole) - 1)]
    # Zeros will not do: inside a compressed empty page, they can unpack to the same bytes.
    flipped = bytes(byte ^ 0xFF for byte in whole[middle : middle + 8])
    for broken in (*cuts, whole[:middle] + flipped + whole[middle + 8 :], whole[middle:]):
        made.write_bytes(broken)
        with pytest.raises(AjarError, match="cut short, damaged"):
            await restore(other, made, replace=True)
        assert not files_of(other)


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("PRAGMA user_version = 999", "Upgrade ajar"),
        ("UPDATE texts SET text = 'I agree.' WHERE id = 2", "was changed"),
    ],
)
async def test_a_newer_or_tampered_backup_is_refused(made, other, tmp_path, statement, told):
    def change(members):
        file = tmp_path / "changed.db"
        file.write_bytes(members["house.db"])
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            connection.execute(statement)
        members["house.db"] = file.read_bytes()

    rewritten(made, change)
    with pytest.raises(AjarError, match=told):
        await restore(other, made, replace=True)
    assert not files_of(other)


async def test_a_backup_can_write_nothing_but_a_houses_own_files(made, other, tmp_path):
    strays = ["../stray", f"{tmp_path}/stray", "adapters/../../stray", ".env"]
    rewritten(made, lambda members: members.update(dict.fromkeys(strays, b"stray")))
    await restore(other, made, replace=False)
    assert not list(tmp_path.rglob("stray")) and not other.secrets_file.exists()


async def test_a_backup_replaces_only_an_earlier_one_of_the_same_house(made, home, db, other):
    await write(db, "Bob", "Hello.")
    newer = await back_up(home, db, made)
    async with db.read() as tx:
        assert (newer.entries, newer.head) == await record.head(tx)
    before = made.read_bytes()
    async with Database.open(other.database_file) as empty:
        with pytest.raises(AjarError, match="a record that this house does not"):
            await back_up(other, empty, made)
    with pytest.raises(AjarError, match="is not a backup"):
        await back_up(home, db, home.settings_file)
    assert made.read_bytes() == before


async def test_a_backup_that_runs_out_of_room_keeps_the_last_one(made, home, db, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = made.read_bytes()
    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(AjarError, match="was not written: No space left"):
        await back_up(home, db, made)
    assert made.read_bytes() == before and not list(made.parent.glob(".ajar-partial*"))


async def test_a_backup_holds_no_model_no_earlier_backup_and_no_link_to_a_secret(made, home, db):
    (home.folder / "big.gguf").write_text("weights")
    (home.folder / "library" / "key").symlink_to(home.secrets_file)
    for name in ("monday.zip", "tuesday.zip"):
        await back_up(home, db, home.folder / name)
    with zipfile.ZipFile(home.folder / "tuesday.zip") as archive:
        assert set(archive.namelist()) == {*KEPT, "house.db", "ajar-backup.json"}


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE texts SET text = 'I agree.' WHERE id = 2",
        "UPDATE letter_bodies SET body = CAST(x'4973ff' AS TEXT)",
        "ALTER TABLE spend RENAME dollars TO dollers",
    ],
)
async def test_a_damaged_house_never_replaces_the_last_good_backup(made, home, db, statement):
    before = made.read_bytes()
    async with db.write() as tx:
        await tx.run(statement)
    with pytest.raises(AjarError, match=rf"was not written. Cannot use {db.file}.*ajar restore"):
        await back_up(home, db, made)
    assert made.read_bytes() == before and not list(made.parent.rglob(".ajar-partial*"))


@pytest.mark.parametrize(
    ("statement", "command"),
    [
        (
            "UPDATE texts SET text = CAST(x'4973ff' AS TEXT) WHERE path IS NULL AND letter",
            ["why", 2],
        ),
        ("UPDATE letter_bodies SET body = CAST(x'4973ff' AS TEXT)", ["doctor"]),
        ("INSERT OR REPLACE INTO record_bodies VALUES (1, '', '{\"a')", ["audit"]),
    ],
)
async def test_damage_is_told_in_a_line_with_its_cure(made, db, ajar, statement, command):
    async with db.write() as tx:
        await tx.run(statement)
    done = ajar(*command, *["--json"] * (command == ["doctor"]), expect=1)
    assert "ajar restore FILE --replace" in done.stdout + done.stderr
    assert len(done.stderr.splitlines()) == 1


async def test_a_folder_with_no_house_has_no_backup_and_no_export(home, ajar, tmp_path):
    assert "no house" in ajar("export", expect=1).stderr and not files_of(home)
    async with Database.open(home.database_file):
        pass
    assert "no house" in ajar("backup", tmp_path / "none.zip", expect=1).stderr
    assert not (tmp_path / "none.zip").exists()


async def test_only_its_owner_can_read_an_export(made, tmp_path):
    (file := tmp_path / "house.jsonl").touch()
    file.chmod(0o644)
    with file.open("w") as stream:
        export = await asyncio.create_subprocess_exec(*AJAR, "export", stdout=stream)
        assert await export.wait() == 0
    assert "Is anyone there?" in file.read_text() and file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
async def test_a_backup_that_is_ended_leaves_no_copy_for_long(made, home, db, tmp_path, sent):
    before = made.read_bytes()
    with (home.folder / "library" / "long").open("wb") as stream:
        stream.truncate(200_000_000)
    backup = await asyncio.create_subprocess_exec(*AJAR, "backup", made)
    await until(lambda: list(tmp_path.glob(".ajar-partial*")))
    await carry_out(home, db, running=False)
    assert (home.folder / ".ajar-partial" / "house.db").exists(), "it is still at work"
    backup.send_signal(sent)
    assert await backup.wait() != 0
    if sent == signal.SIGKILL:
        await stories.forget(home, db, "terminal:Ada")
    assert not list(tmp_path.rglob(".ajar-partial*")) and made.read_bytes() == before
