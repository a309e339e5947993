"""A backup is one zip file: the database, and the rest of the house's folder but for secrets."""

import asyncio
import errno
import os
import secrets
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from ajar.house.audit import record
from ajar.house.clock import Clock, iso
from ajar.house.database import Database, files
from ajar.house.errors import AjarError, Damaged, StorageError
from ajar.house.home import Home
from ajar.house.privacy import erasure_log, members
from ajar.house.text import one_line
from ajar.mcp import cards
from ajar.upkeep import copies, damage
from ajar.upkeep.forgetting import carry_out

MANIFEST = "ajar-backup.json"
DATABASE = "house.db"
_LEFT_OUT = (
    *(MANIFEST, "house.db*", "house.format-*", "house.made", "house.new*", "replaced-*"),
    *("baking", "library.db*", "ajar.log*", "*.lock"),
)
"""At the top of the folder."""
_NO_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, RuntimeError, OSError)


class Manifest(BaseModel, frozen=True):
    at: str
    entries: int
    head: str


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    people: int
    letters: int
    """These two were erased again."""
    aside: Path | None
    """Where the files went that were in the way."""


async def back_up(home: Home, db: Database, file: Path) -> Manifest:
    """`file` gets its name only once checked. It replaces nothing but a backup of this house."""
    if not file.parent.is_dir():
        raise AjarError(f"There is no folder {file.parent}.")
    await _may_replace(db, file)
    await erasure_log.catch_up(home, db)
    with copies.unfinished(home) as scratch:
        for left in file.parent.glob(f"{copies.UNFINISHED}-*/"):  # by a backup up to format 8
            shutil.rmtree(left, ignore_errors=True)
        copy, at = scratch / DATABASE, iso(Clock().now())
        await db.copy_to(copy)
        try:
            checked = await damage.check_all(copy)
        except Damaged as error:
            raise AjarError(f"{file} was not written. {Damaged(db.file, error.cause)}") from None
        manifest = Manifest(at=at, entries=checked.entries, head=checked.head)
        draft = file.with_name(f"{copies.UNFINISHED}.{secrets.token_hex(4)}")
        try:
            (scratch / copies.DRAFT).symlink_to(draft)
            draft.touch(0o600)
            await asyncio.to_thread(_pack, home, copy, manifest, draft, file)
            draft.replace(file)
        except OSError as error:
            where = f"{error.filename}: " if error.filename not in (None, str(draft)) else ""
            raise StorageError(f"{file} was not written: {where}{error.strerror}.") from None
    return manifest


async def restore(home: Home, file: Path, *, replace: bool) -> Restored:
    """Checks the backup, and erases from it what was erased since, before it moves anything."""
    with home.occupied(), copies.unfinished(home) as scratch:
        manifest, staged = _manifest_of(file), Home(scratch)
        if await _look_at_present_house(home) and not replace:
            raise AjarError(
                f"There is a house in {home.folder}. Restore into another --home, "
                "or add --replace to have its files set aside."
            )
        await asyncio.to_thread(_unpack, file, scratch)
        try:
            await damage.check_all(
                staged.database_file, manifest.head if manifest.entries else None
            )
        except AjarError as error:
            cause = f"in its database, {error.cause}." if isinstance(error, Damaged) else str(error)
            cause = cause.replace(str(staged.database_file), "its database")
            raise AjarError(f"{file} was not restored: {cause}") from None
        noted = erasure_log.read(home)
        async with Database.open(staged.database_file) as db:
            erased = await copies.ask_again(staged, db, noted | erasure_log.read(staged))
            await carry_out(staged, db, running=False)
            async with db.write() as tx:
                await cards.end_all_after_a_restore(tx)
        erasure_log.append(home, erasure_log.read(staged) - noted)
        return Restored(manifest, *erased, _move_in(home, staged))


async def _may_replace(db: Database, file: Path) -> None:
    """A mistyped --home must not put another house over last night's backup."""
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


def _pack(home: Home, database: Path, manifest: Manifest, draft: Path, file: Path) -> None:
    with draft.open("r+b") as stream:
        with zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            archive.write(database, DATABASE)
            for name, path in _kept(home):
                archive.write(path, name)
        stream.flush()
        os.fsync(stream.fileno())
        with zipfile.ZipFile(stream) as archive:
            if archive.testzip():
                raise StorageError(f"{file} was not written: its disk gives back other bytes.")


def _kept(home: Home) -> Iterator[tuple[str, Path]]:
    """Models can be fetched again, and earlier backups would make each larger than the last."""
    shut = {path.resolve() for path in (home.secrets_file, *files.parts(home.database_file))}
    for top in sorted(path for path in home.folder.iterdir() if _belongs(path.name)):
        for path in (top, *sorted(top.rglob("*"))):
            name = path.relative_to(home.folder).as_posix()
            if not (_belongs(name) and path.is_file()) or path.resolve() in shut:
                continue
            if any("\ud800" <= character <= "\udfff" for character in name):
                raise AjarError(f"The name of {os.fsencode(path)!r} is not UTF-8. Rename it.")
            is_model = path.suffix in (".gguf", ".safetensors") and top.name != "adapters"
            if not (is_model or _is_backup(path)):
                yield name, path


def _belongs(name: str) -> bool:
    """Nothing hidden does, so neither does a `.env` or a way out of the folder."""
    parts = PurePosixPath(name).parts
    if not parts or any(part.startswith((".", "/")) or part.endswith(".env") for part in parts):
        return False
    return not any(fnmatchcase(parts[0], pattern) for pattern in _LEFT_OUT)


def _is_backup(file: Path) -> bool:
    with suppress(AjarError):
        return bool(_manifest_of(file))
    return False


def _manifest_of(file: Path) -> Manifest:
    with _reading(file) as archive, archive.open(MANIFEST) as stream:
        return Manifest.model_validate_json(stream.read(4096))


def _unpack(file: Path, staged: Path) -> None:
    with _reading(file) as archive:
        wanted = [m for m in archive.infolist() if _belongs(m.filename) and not m.is_dir()]
        wanted.append(archive.getinfo(DATABASE))
        needed, free = sum(member.file_size for member in wanted), shutil.disk_usage(staged).free
        if needed > free:
            raise AjarError(
                f"{file} needs {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free."
            )
        for member in wanted:
            path = Path(archive.extract(member, staged))
            path.chmod(0o600 | (member.external_attr >> 16 & 0o100))
            with path.open("rb") as written:
                os.fsync(written.fileno())


@contextmanager
def _reading(file: Path) -> Iterator[zipfile.ZipFile]:
    with file.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                yield archive
        except _NO_ZIP as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise  # EINVAL is a seek before the start
            cause = "its manifest is wrong" if isinstance(error, ValidationError) else str(error)
            raise AjarError(
                f"{file} is cut short, damaged or no backup of ajar's ({one_line(cause, 100)}). "
                "Nothing was changed."
            ) from None


async def _look_at_present_house(home: Home) -> bool:
    """Finishes its erasures as far as it can, and says whether it has anything to lose."""
    file = home.database_file
    if not (file.exists() and file.stat().st_size):
        return False
    try:
        async with Database.open(file) as db:
            await carry_out(home, db, running=False)
            return await is_lived_in(db)
    except (AjarError, *damage.SYMPTOMS):
        return True


async def is_lived_in(db: Database) -> bool:
    """Most commands make an empty database, which is no house yet."""
    async with db.read() as tx:
        return await record.head(tx) != (0, record.GENESIS) or bool(await members.everyone(tx))


def _move_in(home: Home, staged: Home) -> Path | None:
    """A file or folder that the backup lacks stays where it is. The database goes in last."""
    names = [path.name for path in staged.folder.iterdir() if _belongs(path.name)]
    names = [name for name in names if name != erasure_log.FILE]
    old = [*(part.name for part in files.parts(home.database_file)), *names]
    aside = None
    if in_the_way := [name for name in old if os.path.lexists(home.folder / name)]:
        stamp = iso(Clock().now()).replace(":", "")
        aside = Path(tempfile.mkdtemp(prefix=f"replaced-{stamp}-", dir=home.folder))
        for name in in_the_way:
            (home.folder / name).replace(aside / name)
    files.witness(home.database_file).touch()
    for name in (*names, DATABASE):
        (staged.folder / name).replace(home.folder / name)
    return aside
