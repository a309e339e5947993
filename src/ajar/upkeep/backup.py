"""A backup is one zip file: the database, the settings, the culture, templates and adapters."""

import asyncio
import errno
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from ajar.house.audit import record
from ajar.house.audit.verify import verify
from ajar.house.clock import iso
from ajar.house.database import Database
from ajar.house.errors import AjarError, StorageError
from ajar.house.home import Home
from ajar.house.text import one_line
from ajar.senses import culture

MANIFEST = "ajar-backup.json"
DATABASE = "house.db"
FILES = ("ajar.toml", culture.FILE)
FOLDERS = ("adapters", "templates")


class Manifest(BaseModel, frozen=True):
    at: str
    entries: int
    head: str


async def back_up(home: Home, db: Database, file: Path) -> Manifest:
    """`file` gets its name only when whole. It replaces nothing but a backup of this house."""
    if not file.parent.is_dir():
        raise AjarError(f"There is no folder {file.parent}.")
    await _may_replace(db, file)
    with tempfile.TemporaryDirectory(prefix=".ajar-partial-", dir=file.parent) as scratch:
        copy = Path(scratch, DATABASE)
        await db.copy_to(copy)
        async with Database.open(copy) as copied, copied.read() as tx:
            entries, head = await record.head(tx)
        manifest = Manifest(at=iso(tx.now), entries=entries, head=head)
        try:
            await asyncio.to_thread(_pack, home, copy, manifest, file)
        except OSError as error:
            raise StorageError(f"{file} was not written: {error.strerror}.") from None
    return manifest


async def restore(home: Home, file: Path, *, replace: bool) -> tuple[Manifest, Path | None]:
    """Checks all of the backup before it moves anything. Also says where the old files went."""
    with (
        home.occupied(),
        tempfile.TemporaryDirectory(prefix=".ajar-partial-", dir=home.folder) as scratch,
    ):
        staged = Path(scratch)
        manifest = _manifest_of(file)
        if not replace and await _is_lived_in(home):
            raise AjarError(
                f"There is a house in {home.folder}. Restore into another --home, "
                "or add --replace to have its files set aside."
            )
        await asyncio.to_thread(_unpack, file, staged)
        try:
            async with Database.open(staged / DATABASE) as db, db.read() as tx:
                await verify(tx, manifest.head if manifest.entries else None)
        except AjarError as error:
            cause = str(error).replace(str(staged / DATABASE), "its database")
            raise AjarError(f"{file} was not restored: {cause}") from None
        aside = _set_aside(home, staged, iso(tx.now).replace(":", ""))
        for name in (*FILES, *FOLDERS, DATABASE):
            if (staged / name).exists():
                (staged / name).replace(home.folder / name)
    return manifest, aside


async def _may_replace(db: Database, file: Path) -> None:
    """A mistyped --home must not put an empty house over last night's backup."""
    if (earlier := _earlier(file)) is None:
        return
    async with db.read() as tx:
        same = await record.entries(tx, before=earlier.entries + 1, limit=1)
    if earlier.head != (same[0].hash if same else record.GENESIS):
        raise AjarError(f"{file} holds a record that this house does not. Give another name.")


def _earlier(file: Path) -> Manifest | None:
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return None
    try:
        return _manifest_of(file)
    except AjarError:
        raise AjarError(f"{file} exists, and is not a backup. Give another name.") from None


def _pack(home: Home, database: Path, manifest: Manifest, file: Path) -> None:
    draft = database.with_name("backup")
    kept = [home.folder / name for name in FILES]
    kept += [path for folder in FOLDERS for path in sorted((home.folder / folder).rglob("*"))]
    draft.touch(0o600)
    with draft.open("wb") as stream:
        with zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            archive.write(database, DATABASE)
            for path in kept:
                name = path.relative_to(home.folder).as_posix()
                if path.is_file() and _belongs(name):
                    archive.write(path, name)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)


def _belongs(name: str) -> bool:
    """Nothing hidden does, so neither does a `.env` or a way out of the folder."""
    parts = PurePosixPath(name).parts
    inside = len(parts) > 1 and parts[0] in FOLDERS
    return name in (DATABASE, *FILES) or (inside and not any(p.startswith(".") for p in parts))


def _manifest_of(file: Path) -> Manifest:
    with _reading(file) as archive, archive.open(MANIFEST) as stream:
        return Manifest.model_validate_json(stream.read(4096))


def _unpack(file: Path, staged: Path) -> None:
    with _reading(file) as archive:
        archive.getinfo(DATABASE)
        members = [member for member in archive.infolist() if _belongs(member.filename)]
        needed, free = sum(member.file_size for member in members), shutil.disk_usage(staged).free
        if needed > free:
            raise AjarError(
                f"{file} needs {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free."
            )
        for member in members:
            with Path(archive.extract(member, staged)).open("rb") as written:
                os.fsync(written.fileno())


@contextmanager
def _reading(file: Path) -> Iterator[zipfile.ZipFile]:
    with file.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, OSError) as error:
            if (
                isinstance(error, OSError) and error.errno != errno.EINVAL
            ):  # a seek before the start
                raise
            cause = "its manifest is wrong" if isinstance(error, ValidationError) else str(error)
            raise AjarError(
                f"{file} is cut short, damaged or no backup of ajar's ({one_line(cause, 100)}). "
                "Nothing was changed."
            ) from None


async def _is_lived_in(home: Home) -> bool:
    """Any command makes an empty database, which is no house yet."""
    if not home.database_file.exists():
        return False
    try:
        async with Database.open(home.database_file) as db, db.read() as tx:
            return await record.head(tx) != (0, record.GENESIS)
    except AjarError:
        return True


def _set_aside(home: Home, staged: Path, stamp: str) -> Path | None:
    """A file that the backup lacks stays where it is."""
    names = [name for name in (*FILES, *FOLDERS) if (staged / name).exists()]
    names += [f"{DATABASE}{ending}" for ending in ("", "-wal", "-shm")]
    in_the_way = [name for name in names if (home.folder / name).exists()]
    if not in_the_way:
        return None
    aside = Path(tempfile.mkdtemp(prefix=f"replaced-{stamp}-", dir=home.folder))
    for name in in_the_way:
        (home.folder / name).replace(aside / name)
    return aside
